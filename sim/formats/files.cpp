#include "sim/formats/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>

#include "models/tensor/errors.h"
#include "sim/formats/spelling.h"

namespace packsim {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargestText = 64 << 20;

std::set<fs::path> files_read;  // canonical

void append_utf8(std::string& text, std::uint32_t code) {
  const int more = (code >= 0x80 ? 1 : 0) + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  constexpr std::array<std::uint32_t, 4> kLead{0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(kLead[more] | code >> (6 * more));
  for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

std::string from_utf16(const std::string& bytes, bool little_endian) {
  const auto unit = [&](std::size_t i) -> std::uint32_t {
    const auto byte = [&](bool second) {
      return static_cast<std::uint8_t>(bytes[i + (second ? 1 : 0)]);
    };
    return byte(little_endian) << 8 | byte(!little_endian);
  };
  std::string text;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    std::uint32_t code = unit(i);
    if (code >> 10 == 0x36 && i + 3 < bytes.size()) {
      i += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(i) & 0x3ff));
    }
    append_utf8(text, code);
  }
  return text;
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
  if (fs::path real = fs::canonical(path, error); !error) files_read.insert(std::move(real));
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

Format format_of(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".onnx") return Format::onnx;
  if (extension == ".csv" || extension == ".tsv") return Format::topology;
  return extension == ".cfg" ? Format::scalesim_config : Format::yaml;
}

std::string read_text(const fs::path& path) {
  if (std::error_code error; fs::file_size(path, error) > kLargestText && !error)
    throw InputError(path.string() +
                     " is over 64 MiB, which is the most for a text file; give a smaller one");
  std::string bytes = read_bytes(path);
  if (bytes.size() >= 2) {
    if (bytes.starts_with("\xff\xfe") || (bytes[0] != 0 && bytes[1] == 0)) {
      bytes = from_utf16(bytes, true);
    } else if (bytes.starts_with("\xfe\xff") || (bytes[0] == 0 && bytes[1] != 0)) {
      bytes = from_utf16(bytes, false);
    }
  }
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

bool was_read(const fs::path& path) {
  std::error_code error;
  return files_read.contains(fs::canonical(path, error));
}

}  // namespace packsim
