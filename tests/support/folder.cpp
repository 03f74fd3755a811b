#include "tests/support/folder.h"

#include <algorithm>
#include <fstream>

#include "sim/formats/npy.h"
#include "sim/system/files.h"
#include "sim/system/process.h"

namespace packsim {

namespace fs = std::filesystem;

// The space and the quote are there to trip whatever mishandles a path.
Folder::Folder() {
  std::string name = (fs::temp_directory_path() / "packsim's test XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Folder::write(const std::string& name, const std::string& contents) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return path(name);
}

std::string Folder::save(const std::string& name, const Tensor& tensor) const {
  return write(
      name, npy_header(tensor) + std::string(tensor.data(), tensor.data() + tensor.byte_count()));
}

std::string Folder::save(const std::string& name, const Shape& shape,
                         const std::vector<int>& values, Type type) const {
  Tensor tensor(shape, type);
  for (Index i = 0; i < tensor.size(); ++i) tensor.set(i, values[i % values.size()]);
  return save(name, tensor);
}

std::string Folder::read(const std::string& name) const { return read_bytes(path_ / name); }

std::vector<std::string> Folder::names() const {
  std::vector<std::string> all;
  for (const auto& entry : fs::recursive_directory_iterator(path_)) {
    all.push_back(entry.path().lexically_relative(path_).string());
  }
  std::sort(all.begin(), all.end());
  return all;
}

Exit Folder::packsim(const std::vector<std::string>& arguments, const std::string& prelude) const {
  const Folder streams;
  std::vector<std::string> words{
      "bash", "-c",
      "exec 2>/dev/null; (" + prelude + "\n" + R"(exec "$@") >"$0/out" 2>"$0/err"; echo $?)",
      streams.path(), PACKSIM_PROGRAM};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const int status = std::stoi(run_process(words, path_).value().output);
  return {status, streams.read("out"), streams.read("err")};
}

std::string reference_file(const std::string& name) {
  const fs::path folder = fs::path(PACKSIM_SOURCE) / "../shared/data";
  if (fs::exists(folder / name)) return folder / name;
  if (std::getenv("CI") != nullptr && fs::exists(folder))
    throw std::runtime_error((folder / name).string() + " is missing, though its folder is there");
  return "";
}

}  // namespace packsim
