// A scratch folder for one test, and the real program run inside it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/tensor/tensor.h"

namespace packsim {

struct Exit {
  int status = -1;
  std::string out;
  std::string err;
};

class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  std::string path(const std::string& name = "") const { return (path_ / name).string(); }
  // Each returns the file's path.
  std::string write(const std::string& name, const std::string& contents) const;
  std::string save(const std::string& name, const Tensor& tensor) const;
  std::string save(const std::string& name, const Shape& shape, const std::vector<int>& values,
                   Type type = Type::int8) const;
  std::string read(const std::string& name) const;
  // Sorted, with those of its subfolders.
  std::vector<std::string> names() const;

  // `prelude` is shell text to run first, such as a ulimit.
  Exit packsim(const std::vector<std::string>& arguments, const std::string& prelude = "") const;

 private:
  std::filesystem::path path_;
};

// Other people's data, which a checkout may have beside it. Empty if it does not, and a test then
// skips. But in CI, a file that is missing from data that is there fails the test.
std::string reference_file(const std::string& name);

}  // namespace packsim
