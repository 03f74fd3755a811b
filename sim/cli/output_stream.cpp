#include "sim/cli/output_stream.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <utility>

namespace packsim {

OutputStream::OutputStream() : std::ostream(this), descriptor_(STDOUT_FILENO) {
  setp(buffer_.begin(), buffer_.end());
  exceptions(badbit);  // which passes on what `sync` throws
}

OutputStream::OutputStream(const std::filesystem::path& path, std::string name, bool append)
    : OutputStream() {
  name_ = std::move(name);
  descriptor_ =
      open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (append ? O_APPEND : O_TRUNC), 0666);
  if (descriptor_ < 0) give_up();
  must_close_ = true;
}

OutputStream::~OutputStream() {
  if (must_close_) close(descriptor_);
}

void OutputStream::finish() {
  OutputStream::sync();
  if (std::exchange(must_close_, false) && close(descriptor_) != 0) give_up();
}

int OutputStream::overflow(int next) {
  OutputStream::sync();
  return next == EOF ? 0 : sputc(static_cast<char>(next));
}

int OutputStream::sync() {
  for (const char* at = pbase(); at < pptr();) {
    const ssize_t written = ::write(descriptor_, at, pptr() - at);
    if (written < 0) give_up();
    at += written;
  }
  setp(buffer_.begin(), buffer_.end());
  return 0;
}

void OutputStream::give_up() const {
  const int cause = errno;
  const std::string message = fmt::format("cannot write {}: {}", name_, std::strerror(cause));
  if (cause == EPIPE) throw BrokenPipe(message);
  throw EnvironmentError(message);
}

}  // namespace packsim
