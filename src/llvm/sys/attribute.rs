//! Attributes, their sets and their lists.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::NonNull;

use super::{Bytes, Context, Slice, Type, Words};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Attribute<'c>(NonNull<c_void>, PhantomData<&'c ()>);

/// The attributes of one function, variable, parameter or result. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct AttributeSet<'c>(Option<NonNull<c_void>>, PhantomData<&'c ()>);

/// The sets of a function or call: its own, its result's, then each parameter's. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct AttributeList<'c>(Option<NonNull<c_void>>, PhantomData<&'c ()>);

/// What kind of value an attribute has. `Text` is any attribute that LLVM does not define.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
#[allow(dead_code, reason = "the shim makes them")]
pub enum AttributeForm {
    #[default]
    Flag,
    Number,
    Type,
    Range,
    Ranges,
    Text,
}

impl AttributeForm {
    /// The form of LLVM's attribute of this name.
    pub fn of(name: &[u8]) -> Self {
        // SAFETY: the shim defines this signature, and only reads the name.
        unsafe extern "C" {
            safe fn rt_attribute_form(name: Bytes<'_>) -> AttributeForm;
        }
        rt_attribute_form(Bytes::new(name))
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct AttributeParts<'a> {
    pub name: Bytes<'a>,
    pub text: Bytes<'a>,
    pub number: u64,
    pub ty: Option<Type<'a>>,
    pub form: AttributeForm,
}

layout!(AttributeParts<'_>, 56, { name: 0, text: 16, number: 32, ty: 40, form: 48 });

shim_methods!(impl Attribute<'c> {
    fn parts(self) -> AttributeParts<'c> = rt_attribute_parts;
    /// The lower and upper bound of each of its ranges.
    list bounds(self) -> Words<'c> = rt_attribute_bounds;
});

shim_methods!(impl AttributeSet<'c> {
    list attributes(self) -> Attribute<'c> = rt_attributes;
});

shim_methods!(impl AttributeList<'c> {
    list sets(self) -> AttributeSet<'c> = rt_attribute_sets;
});

shim_methods!(impl Context<'c> {
    /// `None` if the parts do not fit the attribute of that name.
    fn attribute(self, parts: &AttributeParts<'_>, bounds: Slice<'_, Words<'_>>) -> Option<Attribute<'c>>
        = rt_make_attribute;
    /// Of two attributes with one name, the later wins.
    fn attribute_set(self, attributes: Slice<'_, Attribute<'c>>) -> AttributeSet<'c> = rt_make_attribute_set;
    fn attribute_list(self, sets: Slice<'_, AttributeSet<'c>>) -> AttributeList<'c> = rt_make_attribute_list;
});
