// How bytes cross between Rust and the shim. The Rust side is src/llvm/native/bytes.rs.
#pragma once

#include "mirror.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

// Borrowed bytes.
struct RtText {
  const char *data;
  size_t size;

  llvm::StringRef ref() const { return {data, size}; }
};
RT_LAYOUT(RtText, 16, RT_AT(data, 0), RT_AT(size, 8));

// A Rust writer.
struct RtSink {
  void *state;
  void (*write)(void *state, const char *data, size_t size);

  void operator<<(llvm::StringRef text) const { write(state, text.data(), text.size()); }

  // Whether all went well. If not, the writer gets the message.
  bool check(llvm::Error error) const {
    if (!error)
      return true;
    *this << llvm::toString(std::move(error));
    return false;
  }
};
RT_LAYOUT(RtSink, 16, RT_AT(state, 0), RT_AT(write, 8));

// Streams into a Rust writer, in pieces large enough to go to a file as they are.
class RtStream final : public llvm::raw_ostream {
  RtSink sink;
  uint64_t position = 0;

  void write_impl(const char *data, size_t size) override {
    sink << llvm::StringRef(data, size);
    position += size;
  }
  uint64_t current_pos() const override { return position; }
  size_t preferred_buffer_size() const override { return 128 << 10; }

public:
  explicit RtStream(RtSink sink) : sink(sink) {}
  ~RtStream() override { flush(); }
};
