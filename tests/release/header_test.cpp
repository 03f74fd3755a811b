// The installed header, as release b692e2f had it. A change that would break a user's platform
// stops this file from compiling.
#include <gtest/gtest.h>

#include "sim/embed/device.h"

namespace packsim {
namespace {

using Texts = std::vector<std::string>;

static_assert(std::is_base_of_v<sc_core::sc_module, Device>);
static_assert(std::is_constructible_v<Device, const char*, const Device::Options&>);
static_assert(requires(Device & device, const Device& constant) {
  { constant.sockets() } -> std::same_as<std::size_t>;
  { device.socket(0) } -> std::same_as<tlm::tlm_initiator_socket<>&>;
  { constant.memory_bytes() } -> std::same_as<std::uint64_t>;
  { constant.finished() } -> std::same_as<const sc_core::sc_event&>;
  { constant.report() } -> std::same_as<Device::Report>;
});

TEST(Release, TheHeadersStructsKeepTheirFieldsAndTheirOrder) {
  EXPECT_EQ(Device::Options().config, "pack2304");
  const Device::Options options{"w", "c", Texts{"s"}, Texts{"p"}, "d"};
  EXPECT_EQ(options.workload + options.config + options.settings[0] + options.parameters[0] +
                options.data_folder,
            "wcspd");
  const Device::Report report{1, 2, true, "{}"};
  EXPECT_EQ(std::tuple(report.cycles, report.macs, report.passed, report.json),
            std::tuple(1, 2, true, "{}"));
}

}  // namespace
}  // namespace packsim
