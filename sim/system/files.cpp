#include "sim/system/files.h"

#include <fmt/format.h>
#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "models/tensor/errors.h"

namespace packsim {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargestText = 64 << 20;

// YAML's rule: a file in UTF-16 begins with a byte order mark, or with an ASCII character. Null for
// any other, whose bytes are taken as they are.
const char* wide_encoding(const std::string& bytes) {
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\xff\xfe") || (bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
  return bytes.starts_with("\xfe\xff") || (bytes[0] == 0 && bytes[1] != 0) ? "UTF-16BE" : nullptr;
}

std::string to_utf8(std::string bytes, const char* encoding, const fs::path& path) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw EnvironmentError(
        fmt::format("{} is {}, which iconv lacks here", path.string(), encoding));
  std::string text(2 * bytes.size(), 0);
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  // One odd byte at the end is a line end that a shell has appended.
  if (unread <= 1) return text;
  throw InputError(fmt::format("{}:{}: this is no valid {}; save the file again", path.string(),
                               std::ranges::count(text, '\n') + 1, encoding));
}

}  // namespace

std::string read_bytes(const fs::path& path, Range part) {
  std::error_code error;
  if (fs::is_directory(path, error)) {
    throw InputError(fmt::format("{} is a folder; name a file", path.string()));
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw InputError(
        fmt::format("cannot read {}: {}; check the path", path.string(), std::strerror(errno)));
  }
  const bool whole = part.count == kLargestFile;
  const auto size = static_cast<Bytes>(fs::file_size(path, error));
  const auto refuse_size = [&] {
    return InputError(
        fmt::format("{} is over 2 GiB, which is the most that packsim reads; give a smaller file",
                    path.string()));
  };
  if (!error && whole && size >= kLargestFile) throw refuse_size();
  if (!whole && (error || part.first < 0 || part.first > size || part.count > size - part.first)) {
    throw InputError(fmt::format("{} does not have {} bytes from byte {} on; copy it again",
                                 path.string(), part.count, part.first));
  }
  if (!whole) file.seekg(part.first);
  std::string bytes;
  if (!error) bytes.reserve(std::min(size, part.count));
  std::array<char, 1 << 16> chunk{};
  while (file.read(chunk.data(), std::min(std::ssize(chunk), part.count - std::ssize(bytes)))
             .gcount() > 0)
    bytes.append(chunk.data(), file.gcount());
  if (std::ssize(bytes) == kLargestFile) throw refuse_size();
  return bytes;
}

std::string read_text(const fs::path& path) {
  if (std::error_code error; fs::file_size(path, error) > kLargestText && !error)
    throw InputError(path.string() +
                     " is over 64 MiB, which is the most for a text file; give a smaller one");
  std::string bytes = read_bytes(path);
  if (const char* encoding = wide_encoding(bytes)) bytes = to_utf8(bytes, encoding, path);
  std::string text;
  for (std::size_t i = bytes.starts_with("\xef\xbb\xbf") ? 3 : 0; i < bytes.size(); ++i) {
    if (static_cast<unsigned char>(bytes[i]) < '\t') {
      throw InputError(fmt::format("{}:{}: this is no text file; give YAML or plain text",
                                   path.string(), std::count(text.begin(), text.end(), '\n') + 1));
    }
    if (bytes[i] != '\r' || bytes[i + 1] != '\n') text += bytes[i] == '\r' ? '\n' : bytes[i];
  }
  return text;
}

std::string InputFiles::bytes(const fs::path& path, Range part) {
  remember(path);
  return read_bytes(path, part);
}

std::string InputFiles::text(const fs::path& path) {
  remember(path);
  return read_text(path);
}

void InputFiles::remember(const fs::path& path) {
  std::error_code error;
  if (fs::path canonical = fs::canonical(path, error); !error) read_.insert(std::move(canonical));
}

bool InputFiles::was_read(const fs::path& path) const {
  std::error_code error;
  return read_.contains(fs::canonical(path, error));
}

void write_whole_file(const fs::path& path, const std::string& contents,
                      const std::string& advice) {
  std::error_code error;
  const fs::path temporary = fmt::format("{}.{}.tmp", path.string(), getpid());
  if (fs::create_directories(path.parent_path(), error); !error) {
    std::ofstream file(temporary, std::ios::binary);
    file << contents;
    file.close();
    if (file) {
      fs::rename(temporary, path, error);
    } else {
      error.assign(errno, std::generic_category());
    }
  }
  if (!error) return;
  const std::string cause = error.message();
  fs::remove(temporary, error);
  throw EnvironmentError(fmt::format("cannot write {}: {}{}{}", path.string(), cause,
                                     advice.empty() ? "" : "; ", advice));
}

}  // namespace packsim
