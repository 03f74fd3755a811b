// The files that a command writes. Each is written beside its place, and they all move there
// together at the end, so a command that fails leaves nothing new and nothing changed.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <set>
#include <vector>

#include "sim/cli/output_stream.h"
#include "sim/system/files.h"

namespace packsim {

using Writer = std::function<void(std::ostream&)>;

class Outputs {
 public:
  // None of them may replace one of these.
  explicit Outputs(const InputFiles& inputs) : inputs_(inputs) {}
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs();

  // Before any work: throws an InputError if the path cannot be written, is an input, or is claimed
  // twice.
  // "-" is standard output.
  void claim(const std::string& path);
  // The same for the files of options, of which an empty one was not given.
  void claim_given(const std::vector<std::string>& paths);
  // Creates the folder if it must, and removes it again unless the command succeeds.
  void claim_folder(const std::filesystem::path& folder);

  // These throw an EnvironmentError if the host fails.
  void write(const std::string& path, const Writer& writer);
  // For a file that is written bit by bit. The caller must finish it.
  std::unique_ptr<OutputStream> open(const std::string& path);
  void commit();
  // First prints the table, unless a report has taken standard output.
  void commit_with_table(const Writer& table);
  // Where someone else may write a claimed file, so that `commit` moves it into place.
  std::filesystem::path stage(const std::string& path);
  // Moves one such file into place, from a command that fails.
  void commit_only(const std::filesystem::path& temporary);

 private:
  struct Staged {
    std::filesystem::path temporary;
    std::filesystem::path target;
  };

  const InputFiles& inputs_;
  std::set<std::filesystem::path> claimed_;
  std::vector<std::filesystem::path> new_folders_;  // innermost first
  std::vector<Staged> staged_;
};

// For a command that writes nothing else. Throws an EnvironmentError if that fails.
void print(const Writer& writer);

// A layer's name as one file name: bytes outside A-Za-z0-9_.- and a leading dot become %XX.
std::string file_name_of(const std::string& name);

}  // namespace packsim
