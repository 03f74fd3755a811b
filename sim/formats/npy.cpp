#include "sim/formats/npy.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "models/tensor/errors.h"
#include "models/tensor/limits.h"
#include "sim/document/spelling.h"
#include "sim/formats/float16.h"

namespace packsim {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::array<std::string_view, 5> kDescriptions{"|i1", "|u1", "<i2", "<i4", "<i8"};

// The header is a Python dict: {'descr': '|i1', 'fortran_order': False, 'shape': (2, 3), }
class Header {
 public:
  Header(std::string_view text, std::string file) : text_(text), file_(std::move(file)) {}

  bool fortran_order() const { return value("fortran_order").starts_with("True"); }
  bool big_endian() const { return description().starts_with('>'); }

  // Such as "i1" or "f4".
  std::string_view kind() const {
    return description().substr(description().find_first_of("<>|=") == 0 ? 1 : 0);
  }

  Type type() const {
    const std::string_view kind = this->kind();
    for (const Type type : {Type::int8, Type::uint8, Type::int16, Type::int32}) {
      if (kind == kDescriptions[static_cast<int>(type)].substr(1)) return type;
    }
    const std::string_view family = kind.starts_with('f')   ? "float"
                                    : kind.starts_with('u') ? "uint"
                                                            : "int";
    const auto bytes =
        kind.find_first_of("fiu") == 0 ? parse_integer(kind.substr(1)) : std::nullopt;
    throw InputError(fmt::format(
        "{} holds {} values; files are never cast, so save it as int8, uint8, int16 or int32",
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

// A whole file, whose elements can be had in row-major order and the host's byte order.
class NpyFile {
 public:
  NpyFile(InputFiles& files, const std::filesystem::path& path)
      : name_(path.string()), bytes_(files.bytes(path)) {
    if (!bytes_.starts_with(kMagic) || bytes_.size() < 12) {
      throw InputError(fmt::format("{} is no .npy file; save one array with numpy.save", name_));
    }
    const bool wide = raw()[6] >= 2;
    header_start_ = wide ? 12 : 10;
    header_length_ = wide ? read_as<std::uint32_t>(raw() + 8) : read_as<std::uint16_t>(raw() + 8);
  }

  Header header() const {
    return {std::string_view(bytes_).substr(header_start_, header_length_), name_};
  }

  // Checked against the size of the file.
  Shape shape(Bytes element) const {
    Shape shape = header().shape();
    try {
      check_size(shape, "file");
    } catch (const KeyError& error) {
      throw InputError(fmt::format("{}: {}", name_, error.what()));
    }
    const Bytes wanted = element_count(shape) * element;
    const Bytes found = std::ssize(bytes_) - header_start_ - header_length_;
    if (found == wanted) return shape;
    throw InputError(
        fmt::format("{} has {} bytes of data, but its shape {} needs {}; save it again", name_,
                    std::max<Bytes>(found, 0), to_text(shape), wanted));
  }

  void copy(const Shape& shape, Bytes element, Byte* to) const {
    const Byte* from = raw() + header_start_ + header_length_;
    const Index count = element_count(shape);
    if (header().fortran_order()) {
      const Shape strides = row_major_strides(shape);
      for (Index i = 0; i < count; ++i) {
        Index target = 0;
        for (Index axis = 0, rest = i; axis < std::ssize(shape); rest /= shape[axis++]) {
          target += rest % shape[axis] * strides[axis];
        }
        std::copy_n(from + i * element, element, to + target * element);
      }
    } else {
      std::copy_n(from, count * element, to);
    }
    if (!header().big_endian()) return;
    for (Index i = 0; i < count; ++i) std::reverse(to + i * element, to + (i + 1) * element);
  }

 private:
  const Byte* raw() const { return reinterpret_cast<const Byte*>(bytes_.data()); }

  std::string name_;
  std::string bytes_;
  Bytes header_start_ = 0;
  Bytes header_length_ = 0;
};

}  // namespace

Tensor read_npy(InputFiles& files, const std::filesystem::path& path) {
  const NpyFile file(files, path);
  const Type type = file.header().type();
  Tensor tensor(file.shape(size_of(type)), type);
  file.copy(tensor.shape(), size_of(type), tensor.data());
  return tensor;
}

NpyNumbers read_npy_numbers(InputFiles& files, const std::filesystem::path& path) {
  const NpyFile file(files, path);
  NpyNumbers array{.kind = std::string(file.header().kind())};
  const auto read = [&]<class T>(T /*type*/) {
    array.shape = file.shape(sizeof(T));
    std::vector<T> elements(element_count(array.shape));
    file.copy(array.shape, sizeof(T), reinterpret_cast<Byte*>(elements.data()));
    array.numbers.assign(elements.begin(), elements.end());
  };
  if (array.kind == "f4") {
    read(float{});
  } else if (array.kind == "f8") {
    read(double{});
  } else if (array.kind == "i8") {
    read(std::int64_t{});
  } else if (array.kind == "i2") {
    read(std::int16_t{});
  } else if (array.kind == "u2") {
    read(std::uint16_t{});
  } else if (array.kind == "f2") {
    read(std::uint16_t{});
    for (double& number : array.numbers) number = from_float16(static_cast<std::uint16_t>(number));
  } else if (array.kind == "b1") {
    read(std::uint8_t{});
    for (double& number : array.numbers) number = std::min(number, 1.0);
  } else {
    const Tensor tensor = read_npy(files, path);
    array.shape = tensor.shape();
    for (Index i = 0; i < tensor.size(); ++i) array.numbers.push_back(tensor.at(i));
  }
  return array;
}

std::string_view npy_description(Type type) { return kDescriptions[static_cast<int>(type)]; }

std::string npy_header(const Tensor& tensor) {
  return npy_header(npy_description(tensor.type()), tensor.shape());
}

std::string npy_header(std::string_view description, const Shape& shape) {
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 description, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  text.resize(round_up(std::ssize(text) + 11, 64) - 11, ' ');
  text += '\n';
  const std::array<char, 4> version_and_length{1, 0, static_cast<char>(text.size() & 255),
                                               static_cast<char>(text.size() >> 8)};
  return std::string(kMagic).append(version_and_length.data(), 4) + text;
}

}  // namespace packsim
