// libFuzzer's entry. The input becomes the file $PACKSIM_FUZZ_FILE, whose extension picks the
// reader. A reader may refuse it with an InputError; anything else is a finding.
#include <fstream>

#include "models/tensor/errors.h"
#include "sim/api/session.h"
#include "sim/formats/npy.h"

namespace {

template <class Read>
void attempt(Read read) {
  try {
    read();
  } catch (const packsim::InputError&) {
    // As it should.
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace packsim;
  const std::string file = std::getenv("PACKSIM_FUZZ_FILE");
  std::ofstream(file, std::ios::binary).write(bytes, static_cast<std::streamsize>(size));
  Session session;
  if (file.ends_with(".npy")) {
    attempt([&] { read_npy_numbers(session.reader().files, file); });
  } else if (file.ends_with(".txt")) {
    attempt([&] { session.load_workload({"encoder", {"batch=2", "lengths=" + file}}); });
  } else {
    attempt([&] { session.load_workload({.source = file, .skip_unsupported = true}); });
    attempt([&] { session.load_config({file}); });
  }
  return 0;
}
