"""Modules that are large in one direction, as lines of LLVM IR."""

from collections.abc import Callable, Iterator


def initializer(n: int) -> Iterator[str]:
    """One initializer of many records"""
    yield from (f"@cell{i} = global i8 0" for i in range(n))
    records = ", ".join(f"{{ ptr, i64 }} {{ ptr @cell{i}, i64 {i} }}" for i in range(n))
    yield f"@index = global [{n} x {{ ptr, i64 }}] [{records}]"


def debug_types(members: list[list[int]]) -> Iterator[str]:
    """Union i has a member of each union in members[i]."""
    yield "!types = !{!0}"
    for i, others in enumerate(members):
        fields = ", ".join(f"!DIDerivedType(tag: DW_TAG_member, scope: !{i}, baseType: !{j})" for j in others)
        yield f'!{i} = distinct !DICompositeType(tag: DW_TAG_union_type, name: "U{i}", elements: !{{{fields}}})'


def recursive_types(n: int) -> Iterator[str]:
    """Debug types that all refer to each other"""
    return debug_types([list(range(n))] * n)


def nested_types(n: int) -> Iterator[str]:
    """A chain of debug types"""
    return debug_types([[(i + 1) % n] for i in range(n)])


def ladder(n: int) -> Iterator[str]:
    """One function of many blocks and phis"""
    yield "define i64 @ladder(i64 %v0) {"
    for i in range(n):
        yield f"b{i}:\n %v{i + 1} = mul i64 %v{i}, 3\n %c{i} = icmp eq i64 %v{i}, 0\n br i1 %c{i}, label %b{n}, label %b{i + 1}"
    inputs = ", ".join(f"[ %v{i}, %b{i} ]" for i in [*range(n), n - 1])
    yield f"b{n}:\n %last = phi i64 {inputs}\n ret i64 %last\n}}"


def small_functions(n: int) -> Iterator[str]:
    """Many small functions"""
    for i in range(n):
        yield f"define ptr @f{i}(ptr %p) {{\n %q = load ptr, ptr %p\n %r = call ptr @f{i // 2}(ptr %q)\n ret ptr %r\n}}"


def slots(n: int) -> Iterator[str]:
    """One function of n blocks, with a struct on the stack and a branch for every three"""
    yield "define i32 @slots(i32 %v0) {"
    yield from (f" %s{i} = alloca {{ i32, i32 }}" for i in range(n // 3))
    yield " br label %b0"
    for i in range(n // 3):
        yield f"b{i}:\n %f{i} = getelementptr i32, ptr %s{i}, i64 1\n store i32 %v{i}, ptr %f{i}"
        yield f" %c{i} = icmp eq i32 %v{i}, {i}\n br i1 %c{i}, label %t{i}, label %j{i}"
        yield f"t{i}:\n %n{i} = mul i32 %v{i}, 3\n store i32 %n{i}, ptr %f{i}\n br label %j{i}"
        yield f"j{i}:\n %l{i} = load i32, ptr %f{i}\n %v{i + 1} = add i32 %l{i}, 0\n br label %b{i + 1}"
    yield f"b{n // 3}:\n ret i32 %v{n // 3}\n}}"


# The larger of each pair makes about ten times the text.
SIZES: dict[Callable[[int], Iterator[str]], tuple[int, int]] = {
    initializer: (20_000, 200_000),
    recursive_types: (150, 474),
    nested_types: (5_000, 50_000),
    ladder: (20_000, 200_000),
    small_functions: (10_000, 100_000),
}
