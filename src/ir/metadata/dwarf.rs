//! The names of the numbers in debug info: DWARF's and LLVM's own.

use crate::ir::def::enumerations;

enumerations! {
    TAG in Int(64): "DW_TAG_null" 0, "DW_TAG_array_type" 1, "DW_TAG_class_type" 2, "DW_TAG_entry_point" 3,
        "DW_TAG_enumeration_type" 4, "DW_TAG_formal_parameter" 5, "DW_TAG_imported_declaration" 8, "DW_TAG_label" 10,
        "DW_TAG_lexical_block" 11, "DW_TAG_member" 13, "DW_TAG_pointer_type" 15, "DW_TAG_reference_type" 16,
        "DW_TAG_compile_unit" 17, "DW_TAG_string_type" 18, "DW_TAG_structure_type" 19, "DW_TAG_subroutine_type" 21,
        "DW_TAG_typedef" 22, "DW_TAG_union_type" 23, "DW_TAG_unspecified_parameters" 24, "DW_TAG_variant" 25,
        "DW_TAG_common_block" 26, "DW_TAG_common_inclusion" 27, "DW_TAG_inheritance" 28, "DW_TAG_inlined_subroutine" 29,
        "DW_TAG_module" 30, "DW_TAG_ptr_to_member_type" 31, "DW_TAG_set_type" 32, "DW_TAG_subrange_type" 33,
        "DW_TAG_with_stmt" 34, "DW_TAG_access_declaration" 35, "DW_TAG_base_type" 36, "DW_TAG_catch_block" 37,
        "DW_TAG_const_type" 38, "DW_TAG_constant" 39, "DW_TAG_enumerator" 40, "DW_TAG_file_type" 41, "DW_TAG_friend" 42,
        "DW_TAG_namelist" 43, "DW_TAG_namelist_item" 44, "DW_TAG_packed_type" 45, "DW_TAG_subprogram" 46,
        "DW_TAG_template_type_parameter" 47, "DW_TAG_template_value_parameter" 48, "DW_TAG_thrown_type" 49,
        "DW_TAG_try_block" 50, "DW_TAG_variant_part" 51, "DW_TAG_variable" 52, "DW_TAG_volatile_type" 53,
        "DW_TAG_dwarf_procedure" 54, "DW_TAG_restrict_type" 55, "DW_TAG_interface_type" 56, "DW_TAG_namespace" 57,
        "DW_TAG_imported_module" 58, "DW_TAG_unspecified_type" 59, "DW_TAG_partial_unit" 60, "DW_TAG_imported_unit" 61,
        "DW_TAG_condition" 63, "DW_TAG_shared_type" 64, "DW_TAG_type_unit" 65, "DW_TAG_rvalue_reference_type" 66,
        "DW_TAG_template_alias" 67, "DW_TAG_coarray_type" 68, "DW_TAG_generic_subrange" 69, "DW_TAG_dynamic_type" 70,
        "DW_TAG_atomic_type" 71, "DW_TAG_call_site" 72, "DW_TAG_call_site_parameter" 73, "DW_TAG_skeleton_unit" 74,
        "DW_TAG_immutable_type" 75, "DW_TAG_MIPS_loop" 16513, "DW_TAG_format_label" 16641,
        "DW_TAG_function_template" 16642, "DW_TAG_class_template" 16643, "DW_TAG_GNU_BINCL" 16644,
        "DW_TAG_GNU_EINCL" 16645, "DW_TAG_GNU_template_template_param" 16646,
        "DW_TAG_GNU_template_parameter_pack" 16647, "DW_TAG_GNU_formal_parameter_pack" 16648,
        "DW_TAG_GNU_call_site" 16649, "DW_TAG_GNU_call_site_parameter" 16650, "DW_TAG_APPLE_property" 16896,
        "DW_TAG_SUN_function_template" 16897, "DW_TAG_SUN_class_template" 16898, "DW_TAG_SUN_struct_template" 16899,
        "DW_TAG_SUN_union_template" 16900, "DW_TAG_SUN_indirect_inheritance" 16901, "DW_TAG_SUN_codeflags" 16902,
        "DW_TAG_SUN_memop_info" 16903, "DW_TAG_SUN_omp_child_func" 16904, "DW_TAG_SUN_rtti_descriptor" 16905,
        "DW_TAG_SUN_dtor_info" 16906, "DW_TAG_SUN_dtor" 16907, "DW_TAG_SUN_f90_interface" 16908,
        "DW_TAG_SUN_fortran_vax_structure" 16909, "DW_TAG_SUN_hi" 17151, "DW_TAG_LLVM_ptrauth_type" 17152,
        "DW_TAG_ALTIUM_circ_type" 20737, "DW_TAG_ALTIUM_mwa_circ_type" 20738, "DW_TAG_ALTIUM_rev_carry_type" 20739,
        "DW_TAG_ALTIUM_rom" 20753, "DW_TAG_LLVM_annotation" 24576, "DW_TAG_GHS_namespace" 32772,
        "DW_TAG_GHS_using_namespace" 32773, "DW_TAG_GHS_using_declaration" 32774,
        "DW_TAG_GHS_template_templ_param" 32775, "DW_TAG_UPC_shared_type" 34661, "DW_TAG_UPC_strict_type" 34662,
        "DW_TAG_UPC_relaxed" 34663, "DW_TAG_PGI_kanji_type" 40960, "DW_TAG_PGI_interface_block" 40992,
        "DW_TAG_BORLAND_property" 45056, "DW_TAG_BORLAND_Delphi_string" 45057,
        "DW_TAG_BORLAND_Delphi_dynamic_array" 45058, "DW_TAG_BORLAND_Delphi_set" 45059,
        "DW_TAG_BORLAND_Delphi_variant" 45060;
    ENCODING in Int(64): "DW_ATE_address" 1, "DW_ATE_boolean" 2, "DW_ATE_complex_float" 3, "DW_ATE_float" 4,
        "DW_ATE_signed" 5, "DW_ATE_signed_char" 6, "DW_ATE_unsigned" 7, "DW_ATE_unsigned_char" 8,
        "DW_ATE_imaginary_float" 9, "DW_ATE_packed_decimal" 10, "DW_ATE_numeric_string" 11, "DW_ATE_edited" 12,
        "DW_ATE_signed_fixed" 13, "DW_ATE_unsigned_fixed" 14, "DW_ATE_decimal_float" 15, "DW_ATE_UTF" 16,
        "DW_ATE_UCS" 17, "DW_ATE_ASCII" 18, "DW_ATE_HP_complex_float" 129, "DW_ATE_HP_float128" 130,
        "DW_ATE_HP_complex_float128" 131, "DW_ATE_HP_floathpintel" 132, "DW_ATE_HP_imaginary_float90" 133,
        "DW_ATE_HP_imaginary_float128" 134;
    LANGUAGE in Int(64): "DW_LANG_C89" 1, "DW_LANG_C" 2, "DW_LANG_Ada83" 3, "DW_LANG_C_plus_plus" 4,
        "DW_LANG_Cobol74" 5, "DW_LANG_Cobol85" 6, "DW_LANG_Fortran77" 7, "DW_LANG_Fortran90" 8, "DW_LANG_Pascal83" 9,
        "DW_LANG_Modula2" 10, "DW_LANG_Java" 11, "DW_LANG_C99" 12, "DW_LANG_Ada95" 13, "DW_LANG_Fortran95" 14,
        "DW_LANG_PLI" 15, "DW_LANG_ObjC" 16, "DW_LANG_ObjC_plus_plus" 17, "DW_LANG_UPC" 18, "DW_LANG_D" 19,
        "DW_LANG_Python" 20, "DW_LANG_OpenCL" 21, "DW_LANG_Go" 22, "DW_LANG_Modula3" 23, "DW_LANG_Haskell" 24,
        "DW_LANG_C_plus_plus_03" 25, "DW_LANG_C_plus_plus_11" 26, "DW_LANG_OCaml" 27, "DW_LANG_Rust" 28,
        "DW_LANG_C11" 29, "DW_LANG_Swift" 30, "DW_LANG_Julia" 31, "DW_LANG_Dylan" 32, "DW_LANG_C_plus_plus_14" 33,
        "DW_LANG_Fortran03" 34, "DW_LANG_Fortran08" 35, "DW_LANG_RenderScript" 36, "DW_LANG_BLISS" 37,
        "DW_LANG_Kotlin" 38, "DW_LANG_Zig" 39, "DW_LANG_Crystal" 40, "DW_LANG_C_plus_plus_17" 42,
        "DW_LANG_C_plus_plus_20" 43, "DW_LANG_C17" 44, "DW_LANG_Fortran18" 45, "DW_LANG_Ada2005" 46,
        "DW_LANG_Ada2012" 47, "DW_LANG_HIP" 48, "DW_LANG_Assembly" 49, "DW_LANG_C_sharp" 50, "DW_LANG_Mojo" 51,
        "DW_LANG_GLSL" 52, "DW_LANG_GLSL_ES" 53, "DW_LANG_HLSL" 54, "DW_LANG_OpenCL_CPP" 55,
        "DW_LANG_CPP_for_OpenCL" 56, "DW_LANG_SYCL" 57, "DW_LANG_Metal" 61, "DW_LANG_Ruby" 64, "DW_LANG_Move" 65,
        "DW_LANG_Hylo" 66, "DW_LANG_Mips_Assembler" 32769, "DW_LANG_GOOGLE_RenderScript" 36439,
        "DW_LANG_BORLAND_Delphi" 45056;
    CONVENTION in Int(64): "DW_CC_normal" 1, "DW_CC_program" 2, "DW_CC_nocall" 3, "DW_CC_pass_by_reference" 4,
        "DW_CC_pass_by_value" 5, "DW_CC_GNU_renesas_sh" 64, "DW_CC_GNU_borland_fastcall_i386" 65,
        "DW_CC_BORLAND_safecall" 176, "DW_CC_BORLAND_stdcall" 177, "DW_CC_BORLAND_pascal" 178,
        "DW_CC_BORLAND_msfastcall" 179, "DW_CC_BORLAND_msreturn" 180, "DW_CC_BORLAND_thiscall" 181,
        "DW_CC_BORLAND_fastcall" 182, "DW_CC_LLVM_vectorcall" 192, "DW_CC_LLVM_Win64" 193, "DW_CC_LLVM_X86_64SysV" 194,
        "DW_CC_LLVM_AAPCS" 195, "DW_CC_LLVM_AAPCS_VFP" 196, "DW_CC_LLVM_IntelOclBicc" 197,
        "DW_CC_LLVM_SpirFunction" 198, "DW_CC_LLVM_DeviceKernel" 199, "DW_CC_LLVM_Swift" 200,
        "DW_CC_LLVM_PreserveMost" 201, "DW_CC_LLVM_PreserveAll" 202, "DW_CC_LLVM_X86RegCall" 203,
        "DW_CC_LLVM_M68kRTD" 204, "DW_CC_LLVM_PreserveNone" 205, "DW_CC_LLVM_RISCVVectorCall" 206,
        "DW_CC_LLVM_SwiftTail" 207, "DW_CC_LLVM_RISCVVLSCall" 208, "DW_CC_GDB_IBM_OpenCL" 255;
    OPERATION in Int(64): "DW_OP_addr" 3, "DW_OP_deref" 6, "DW_OP_const1u" 8, "DW_OP_const1s" 9, "DW_OP_const2u" 10,
        "DW_OP_const2s" 11, "DW_OP_const4u" 12, "DW_OP_const4s" 13, "DW_OP_const8u" 14, "DW_OP_const8s" 15,
        "DW_OP_constu" 16, "DW_OP_consts" 17, "DW_OP_dup" 18, "DW_OP_drop" 19, "DW_OP_over" 20, "DW_OP_pick" 21,
        "DW_OP_swap" 22, "DW_OP_rot" 23, "DW_OP_xderef" 24, "DW_OP_abs" 25, "DW_OP_and" 26, "DW_OP_div" 27,
        "DW_OP_minus" 28, "DW_OP_mod" 29, "DW_OP_mul" 30, "DW_OP_neg" 31, "DW_OP_not" 32, "DW_OP_or" 33,
        "DW_OP_plus" 34, "DW_OP_plus_uconst" 35, "DW_OP_shl" 36, "DW_OP_shr" 37, "DW_OP_shra" 38, "DW_OP_xor" 39,
        "DW_OP_bra" 40, "DW_OP_eq" 41, "DW_OP_ge" 42, "DW_OP_gt" 43, "DW_OP_le" 44, "DW_OP_lt" 45, "DW_OP_ne" 46,
        "DW_OP_skip" 47, "DW_OP_lit0" 48, "DW_OP_lit1" 49, "DW_OP_lit2" 50, "DW_OP_lit3" 51, "DW_OP_lit4" 52,
        "DW_OP_lit5" 53, "DW_OP_lit6" 54, "DW_OP_lit7" 55, "DW_OP_lit8" 56, "DW_OP_lit9" 57, "DW_OP_lit10" 58,
        "DW_OP_lit11" 59, "DW_OP_lit12" 60, "DW_OP_lit13" 61, "DW_OP_lit14" 62, "DW_OP_lit15" 63, "DW_OP_lit16" 64,
        "DW_OP_lit17" 65, "DW_OP_lit18" 66, "DW_OP_lit19" 67, "DW_OP_lit20" 68, "DW_OP_lit21" 69, "DW_OP_lit22" 70,
        "DW_OP_lit23" 71, "DW_OP_lit24" 72, "DW_OP_lit25" 73, "DW_OP_lit26" 74, "DW_OP_lit27" 75, "DW_OP_lit28" 76,
        "DW_OP_lit29" 77, "DW_OP_lit30" 78, "DW_OP_lit31" 79, "DW_OP_reg0" 80, "DW_OP_reg1" 81, "DW_OP_reg2" 82,
        "DW_OP_reg3" 83, "DW_OP_reg4" 84, "DW_OP_reg5" 85, "DW_OP_reg6" 86, "DW_OP_reg7" 87, "DW_OP_reg8" 88,
        "DW_OP_reg9" 89, "DW_OP_reg10" 90, "DW_OP_reg11" 91, "DW_OP_reg12" 92, "DW_OP_reg13" 93, "DW_OP_reg14" 94,
        "DW_OP_reg15" 95, "DW_OP_reg16" 96, "DW_OP_reg17" 97, "DW_OP_reg18" 98, "DW_OP_reg19" 99, "DW_OP_reg20" 100,
        "DW_OP_reg21" 101, "DW_OP_reg22" 102, "DW_OP_reg23" 103, "DW_OP_reg24" 104, "DW_OP_reg25" 105,
        "DW_OP_reg26" 106, "DW_OP_reg27" 107, "DW_OP_reg28" 108, "DW_OP_reg29" 109, "DW_OP_reg30" 110,
        "DW_OP_reg31" 111, "DW_OP_breg0" 112, "DW_OP_breg1" 113, "DW_OP_breg2" 114, "DW_OP_breg3" 115,
        "DW_OP_breg4" 116, "DW_OP_breg5" 117, "DW_OP_breg6" 118, "DW_OP_breg7" 119, "DW_OP_breg8" 120,
        "DW_OP_breg9" 121, "DW_OP_breg10" 122, "DW_OP_breg11" 123, "DW_OP_breg12" 124, "DW_OP_breg13" 125,
        "DW_OP_breg14" 126, "DW_OP_breg15" 127, "DW_OP_breg16" 128, "DW_OP_breg17" 129, "DW_OP_breg18" 130,
        "DW_OP_breg19" 131, "DW_OP_breg20" 132, "DW_OP_breg21" 133, "DW_OP_breg22" 134, "DW_OP_breg23" 135,
        "DW_OP_breg24" 136, "DW_OP_breg25" 137, "DW_OP_breg26" 138, "DW_OP_breg27" 139, "DW_OP_breg28" 140,
        "DW_OP_breg29" 141, "DW_OP_breg30" 142, "DW_OP_breg31" 143, "DW_OP_regx" 144, "DW_OP_fbreg" 145,
        "DW_OP_bregx" 146, "DW_OP_piece" 147, "DW_OP_deref_size" 148, "DW_OP_xderef_size" 149, "DW_OP_nop" 150,
        "DW_OP_push_object_address" 151, "DW_OP_call2" 152, "DW_OP_call4" 153, "DW_OP_call_ref" 154,
        "DW_OP_form_tls_address" 155, "DW_OP_call_frame_cfa" 156, "DW_OP_bit_piece" 157, "DW_OP_implicit_value" 158,
        "DW_OP_stack_value" 159, "DW_OP_implicit_pointer" 160, "DW_OP_addrx" 161, "DW_OP_constx" 162,
        "DW_OP_entry_value" 163, "DW_OP_const_type" 164, "DW_OP_regval_type" 165, "DW_OP_deref_type" 166,
        "DW_OP_xderef_type" 167, "DW_OP_convert" 168, "DW_OP_reinterpret" 169, "DW_OP_GNU_push_tls_address" 224,
        "DW_OP_HP_is_value" 225, "DW_OP_HP_fltconst4" 226, "DW_OP_HP_fltconst8" 227, "DW_OP_HP_mod_range" 228,
        "DW_OP_HP_unmod_range" 229, "DW_OP_HP_tls" 230, "DW_OP_INTEL_bit_piece" 232, "DW_OP_WASM_location" 237,
        "DW_OP_WASM_location_int" 238, "DW_OP_APPLE_uninit" 240, "DW_OP_GNU_implicit_pointer" 242,
        "DW_OP_GNU_entry_value" 243, "DW_OP_PGI_omp_thread_num" 248, "DW_OP_GNU_addr_index" 251,
        "DW_OP_GNU_const_index" 252, "DW_OP_LLVM_user" 233, "DW_OP_LLVM_fragment" 4096, "DW_OP_LLVM_convert" 4097,
        "DW_OP_LLVM_tag_offset" 4098, "DW_OP_LLVM_entry_value" 4099, "DW_OP_LLVM_implicit_pointer" 4100,
        "DW_OP_LLVM_arg" 4101, "DW_OP_LLVM_extract_bits_sext" 4102, "DW_OP_LLVM_extract_bits_zext" 4103;
    EMISSION_KIND in Int(64): "None" 0, "Full" 1, "LineTablesOnly" 2, "DebugDirectivesOnly" 3;
    NAME_TABLE_KIND in Int(64): "Default" 0, "GNU" 1, "None" 2, "Apple" 3;
    CHECKSUM_KIND in Int(64): "MD5" 1, "SHA1" 2, "SHA256" 3;
    /// Bits. A case of two bits comes before the cases that it includes.
    FLAGS in Int(64): "Public" 3, "Private" 1, "Protected" 2, "FwdDecl" 4, "AppleBlock" 8, "ReservedBit4" 16,
        "Virtual" 32, "Artificial" 64, "Explicit" 128, "Prototyped" 256, "ObjcClassComplete" 512, "ObjectPointer" 1024,
        "Vector" 2048, "StaticMember" 4096, "LValueReference" 8192, "RValueReference" 16384, "ExportSymbols" 32768,
        "VirtualInheritance" 196608, "SingleInheritance" 65536, "MultipleInheritance" 131072,
        "IntroducedVirtual" 262144, "BitField" 524288, "NoReturn" 1048576, "TypePassByValue" 4194304,
        "TypePassByReference" 8388608, "EnumClass" 16777216, "Thunk" 33554432, "NonTrivial" 67108864,
        "BigEndian" 134217728, "LittleEndian" 268435456, "AllCallsDescribed" 536870912, "NameIsSimplified" 1073741824;
    /// Bits.
    SUBPROGRAM_FLAGS in Int(64): "Virtual" 1, "PureVirtual" 2, "LocalToUnit" 4, "Definition" 8, "Optimized" 16,
        "Pure" 32, "Elemental" 64, "Recursive" 128, "MainSubprogram" 256, "Deleted" 512, "ObjCDirect" 2048;
}

/// `DW_OP_LLVM_fragment`
pub(crate) const FRAGMENT: u64 = 0x1000;

/// How many numbers follow an operation in a `DIExpression`.
pub(crate) fn argument_count(operation: &str) -> usize {
    match operation.trim_start_matches("DW_OP_") {
        "bregx" | "LLVM_convert" | "LLVM_fragment" | "LLVM_extract_bits_sext" | "LLVM_extract_bits_zext" => 2,
        "constu" | "consts" | "deref_size" | "xderef_size" | "plus_uconst" | "regx" | "LLVM_tag_offset"
        | "LLVM_entry_value" | "LLVM_arg" => 1,
        other => other.starts_with("breg").into(),
    }
}
