// Holds a struct to the size and offsets that `layout!` asserts of its twin in Rust. The numbers are a 64-bit host's.
#pragma once

#include <cstddef>
#include <initializer_list>

constexpr bool rtAll(std::initializer_list<bool> facts) {
  for (bool fact : facts)
    if (!fact)
      return false;
  return true;
}

#define RT_AT(field, offset) (offsetof(Shared, field) == offset)
#define RT_LAYOUT(Struct, size, ...)                                                                                   \
  static_assert(sizeof(void *) != 8 || [] {                                                                            \
    using Shared = Struct;                                                                                             \
    return rtAll({sizeof(Shared) == size, __VA_ARGS__});                                                               \
  }(), #Struct " no longer has the layout of its twin in Rust")
