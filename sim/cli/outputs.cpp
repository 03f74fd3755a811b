#include "sim/cli/outputs.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "models/tensor/errors.h"
#include "sim/cli/signal_cleanup.h"

namespace packsim {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestFileName = 255;

// Whether the shell has sent that descriptor to this regular file, as with `--csv /dev/stdout
// >>log`.
bool is_behind(int descriptor, const fs::path& path) {
  struct stat open {
  }, named{};
  return fstat(descriptor, &open) == 0 && S_ISREG(open.st_mode) &&
         stat(path.c_str(), &named) == 0 && open.st_dev == named.st_dev &&
         open.st_ino == named.st_ino;
}

bool is_standard_output(const std::string& path) {
  return path == "-" || is_behind(STDOUT_FILENO, path);
}

// A device or a pipe cannot be replaced, only written.
bool is_stream(const fs::path& path) {
  if (is_behind(STDERR_FILENO, path)) return true;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  return fs::exists(status) && !fs::is_regular_file(status) && !fs::is_directory(status);
}

// Through any links, so that they stay links.
fs::path target_of(const fs::path& path) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  return error ? fs::absolute(path) : target;
}

}  // namespace

Outputs::~Outputs() {
  std::error_code ignored;
  for (const Staged& file : staged_) fs::remove(file.temporary, ignored);
  for (const fs::path& folder : new_folders_) fs::remove(folder, ignored);
}

void Outputs::claim(const std::string& path) {
  const bool standard = is_standard_output(path);
  if (is_stream(path) && !standard) return;
  const fs::path target = standard ? "-" : target_of(path);
  if (!claimed_.insert(target).second) {
    throw InputError(fmt::format("two outputs go to {}; give each its own file",
                                 standard ? "standard output" : path));
  }
  if (standard) return;
  std::error_code error;
  const auto refuse = [&](const std::string& why) {
    throw InputError(fmt::format("cannot write {}: {}", path, why));
  };
  if (inputs_.was_read(target)) refuse("it is an input of this command; choose another name");
  if (target.filename().native().size() > kLongestFileName)
    refuse("the name is too long; shorten it");
  if (fs::is_directory(target, error) || target.filename().empty())
    refuse("it is a folder; name a file");
  if (!fs::is_directory(target.parent_path(), error))
    refuse("its folder does not exist; create it first");
  if (access(target.parent_path().c_str(), W_OK) != 0 ||
      (fs::exists(target, error) && access(target.c_str(), W_OK) != 0)) {
    refuse(std::string(std::strerror(errno)) + "; choose another place");
  }
}

void Outputs::claim_given(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (!path.empty()) claim(path);
  }
}

void Outputs::claim_folder(const fs::path& folder) {
  int added = 0;
  std::error_code error;
  for (fs::path p = target_of(folder); p.has_relative_path() && !fs::exists(p, error);
       p = p.parent_path()) {
    new_folders_.insert(new_folders_.begin() + added++, p);
  }
  while (added > 0) remove_if_interrupted(new_folders_[--added]);
  if (fs::create_directories(folder, error); error) {
    throw InputError(fmt::format("cannot create the folder {}: {}; choose another place",
                                 folder.string(), error.message()));
  }
}

fs::path Outputs::stage(const std::string& path) {
  if (is_stream(path)) return path;
  const fs::path target = target_of(path);
  staged_.push_back(
      {target.parent_path() / fmt::format(".packsim-{}-{}", getpid(), staged_.size()), target});
  remove_if_interrupted(staged_.back().temporary);
  return staged_.back().temporary;
}

std::unique_ptr<OutputStream> Outputs::open(const std::string& path) {
  if (is_standard_output(path)) return std::make_unique<OutputStream>();
  return std::make_unique<OutputStream>(stage(path), path, is_stream(path));
}

void Outputs::write(const std::string& path, const Writer& writer) {
  const std::unique_ptr<OutputStream> out = open(path);
  writer(*out);
  out->finish();
}

void Outputs::commit_with_table(const Writer& table) {
  if (claimed_.contains("-")) return commit();
  // A reader such as `head` that has seen enough is no failure, and must not cost the files.
  const auto on_broken_pipe = std::signal(SIGPIPE, SIG_IGN);
  bool reader_left = false;
  try {
    write("-", table);
  } catch (const BrokenPipe&) {
    reader_left = true;
  }
  std::signal(SIGPIPE, on_broken_pipe);
  commit();
  if (reader_left) std::raise(SIGPIPE);
}

void Outputs::commit_only(const fs::path& temporary) {
  std::error_code ignored;
  for (const Staged& file : staged_) {
    if (file.temporary == temporary) fs::rename(file.temporary, file.target, ignored);
  }
}

void Outputs::commit() {
  for (const Staged& file : staged_) {
    std::error_code error;
    if (const fs::file_status old = fs::status(file.target, error); fs::exists(old)) {
      fs::permissions(file.temporary, old.permissions(), error);
    }
    if (fs::rename(file.temporary, file.target, error); error) {
      throw EnvironmentError(
          fmt::format("cannot write {}: {}", file.target.string(), error.message()));
    }
  }
  staged_.clear();
  new_folders_.clear();
}

void print(const Writer& writer) {
  const InputFiles none;
  Outputs(none).write("-", writer);
}

std::string file_name_of(const std::string& name) {
  std::string safe;
  for (const char c : name) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                       c == '_' || c == '-' || (c == '.' && !safe.empty());
    safe += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return safe;
}

}  // namespace packsim
