// What the accessors and constructors share. Each struct has a twin of the same name and layout in src/llvm/sys.
//
// Rust calls these functions as safe ones, so each checks the class of what it is given and answers with nothing if
// that is wrong.
#pragma once

#include "mirror.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace rt {

template <typename T> struct Slice {
  const T *data;
  size_t len;

  llvm::ArrayRef<T> ref() const { return {data, len}; }
  const T *begin() const { return data; }
  const T *end() const { return data + len; }
  // Reading past the end gives zero or null.
  T operator[](size_t index) const { return index < len ? data[index] : T(); }
};
RT_LAYOUT(Slice<char>, 16, RT_AT(data, 0), RT_AT(len, 8));

template <typename T> Slice<T> slice(llvm::ArrayRef<T> items) { return {items.data(), items.size()}; }

using Bytes = Slice<char>;
inline Bytes bytes(llvm::StringRef text) { return {text.data(), text.size()}; }
inline llvm::StringRef text(Bytes bytes) { return {bytes.data, bytes.len}; }

// A list that the caller owns. It counts what does not fit, so that the caller can make room and ask again.
template <typename T> struct Out {
  T *data;
  size_t capacity;
  size_t len;

  void push(const T &item) {
    if (len < capacity)
      data[len] = item;
    ++len;
  }
};
RT_LAYOUT(Out<char>, 24, RT_AT(data, 0), RT_AT(capacity, 8), RT_AT(len, 16));

struct Words {
  Slice<uint64_t> words;
  uint32_t width;

  llvm::APInt value() const { return llvm::APInt(width, words.ref()); }
};
RT_LAYOUT(Words, 24, RT_AT(words, 0), RT_AT(width, 16));

// The integer must outlive the result.
inline Words words(const llvm::APInt &value) {
  return {{value.getRawData(), value.getNumWords()}, value.getBitWidth()};
}

} // namespace rt
