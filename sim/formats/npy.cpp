#include "sim/formats/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "models/tensor/errors.h"
#include "models/workload/shapes.h"
#include "sim/formats/files.h"
#include "sim/formats/spelling.h"

namespace packsim {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::array<std::string_view, 3> kDescriptions{"|i1", "|u1", "<i4"};

// The header is a Python dict: {'descr': '|i1', 'fortran_order': False, 'shape': (2, 3), }
class Header {
 public:
  Header(std::string_view text, std::string file) : text_(text), file_(std::move(file)) {}

  bool fortran_order() const { return value("fortran_order").starts_with("True"); }
  bool big_endian() const { return description().starts_with('>'); }

  Type type() const {
    std::string_view kind = description();
    if (kind.find_first_of("<>|=") == 0) kind.remove_prefix(1);
    for (const Type type : {Type::int8, Type::uint8, Type::int32}) {
      if (kind == kDescriptions[static_cast<int>(type)].substr(1)) return type;
    }
    const std::string_view family = kind.starts_with('f')   ? "float"
                                    : kind.starts_with('u') ? "uint"
                                                            : "int";
    const auto bytes =
        kind.find_first_of("fiu") == 0 ? parse_integer(kind.substr(1)) : std::nullopt;
    throw InputError(fmt::format(
        "{} holds {} values; files are never cast, so save it as int8 or uint8 (a bias: int32)",
        file_,
        bytes && *bytes < 64 ? fmt::format("{}{}", family, *bytes * 8)
                             : fmt::format("'{:.20}'", kind)));
  }

  Shape shape() const {
    std::string_view rest = value("shape");
    const std::size_t close = rest.find(')');
    if (!rest.starts_with('(') || close == std::string_view::npos) damaged();
    Shape shape;
    for (rest = rest.substr(1, close - 1);
         rest.find_first_not_of(", L") != std::string_view::npos;) {
      rest.remove_prefix(rest.find_first_not_of(", L"));
      const std::string_view word = rest.substr(0, rest.find_first_of(", L"));
      const std::optional<Index> extent = parse_integer(word);
      if (!extent) damaged();
      shape.push_back(extent.value_or(0));
      rest.remove_prefix(word.size());
    }
    return shape;
  }

 private:
  [[noreturn]] void damaged() const {
    throw InputError(fmt::format("{} has a damaged header; save it again with numpy.save", file_));
  }
  std::string_view value(std::string_view key) const {
    const std::size_t start = text_.find_first_not_of(": ", text_.find(':', text_.find(key)));
    if (start == std::string_view::npos) damaged();
    return text_.substr(start);
  }
  std::string_view description() const {
    const std::string_view rest = value("descr").substr(1);
    return rest.substr(0, rest.find_first_of("'\""));
  }

  std::string_view text_;
  std::string file_;
};

// `from` has the first axis fastest.
void copy_from_fortran_order(const Byte* from, Tensor& tensor) {
  const Shape& shape = tensor.shape();
  const Shape strides = row_major_strides(shape);
  for (Index i = 0; i < tensor.size(); ++i) {
    Index target = 0;
    for (Index axis = 0, rest = i; axis < std::ssize(shape); rest /= shape[axis++]) {
      target += rest % shape[axis] * strides[axis];
    }
    tensor.set(target, read_element(tensor.type(), from, i));
  }
}

}  // namespace

Tensor read_npy(const std::filesystem::path& path) {
  const std::string name = path.string();
  const std::string bytes = read_bytes(path);
  const auto* raw = reinterpret_cast<const Byte*>(bytes.data());
  if (!bytes.starts_with(kMagic) || bytes.size() < 12) {
    throw InputError(fmt::format("{} is no .npy file; save one array with numpy.save", name));
  }
  const bool wide = raw[6] >= 2;
  const std::size_t start = wide ? 12 : 10;
  const std::size_t length =
      wide ? read_as<std::uint32_t>(raw + 8) : read_as<std::uint16_t>(raw + 8);
  const Header header(std::string_view(bytes).substr(start, length), name);
  const Type type = header.type();
  const Shape shape = header.shape();
  try {
    check_size(shape, "file");
  } catch (const KeyError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
  const Bytes wanted = element_count(shape) * size_of(type);
  const Bytes found = std::ssize(bytes) - static_cast<Bytes>(start + length);
  if (found != wanted) {
    throw InputError(
        fmt::format("{} has {} bytes of data, but its shape {} needs {}; save it again", name,
                    std::max<Bytes>(found, 0), to_text(shape), wanted));
  }

  Tensor tensor(shape, type);
  if (header.fortran_order()) {
    copy_from_fortran_order(raw + start + length, tensor);
  } else {
    std::copy_n(raw + start + length, wanted, tensor.data());
  }
  if (header.big_endian() && type == Type::int32) {
    for (Bytes i = 0; i < wanted; i += 4) std::reverse(tensor.data() + i, tensor.data() + i + 4);
  }
  return tensor;
}

std::string npy_header(const Tensor& tensor) {
  std::string text =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  kDescriptions[static_cast<int>(tensor.type())], fmt::join(tensor.shape(), ", "),
                  tensor.shape().size() == 1 ? "," : "");
  text.resize(round_up(std::ssize(text) + 11, 64) - 11, ' ');
  text += '\n';
  const std::array<char, 4> version_and_length{1, 0, static_cast<char>(text.size() & 255),
                                               static_cast<char>(text.size() >> 8)};
  return std::string(kMagic).append(version_and_length.data(), 4) + text;
}

}  // namespace packsim
