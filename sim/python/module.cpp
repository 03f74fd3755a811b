// packsim._core, which packsim/_core.pyi describes.
#include <sstream>

#include "models/tensor/errors.h"
#include "sim/python/calls.h"
#include "sim/system/host_memory.h"

namespace packsim::python {
namespace {

void raise_as(const char* name, const std::exception& error) {
  PyErr_SetObject(nb::module_::import_("packsim._errors").attr(name).ptr(),
                  python_text(error.what()).ptr());
}

// As the command's exit statuses divide them.
void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise_as("InputError", error);
  } catch (const CheckError& error) {
    raise_as("CheckError", error);
  } catch (const std::bad_alloc&) {
    PyErr_SetString(PyExc_MemoryError,
                    "the host is out of memory; mode='timing_only' needs very little");
  } catch (const std::exception& error) {
    raise_as(is_internal(error) ? "InternalError" : "HostError", error);
  }
}

nb::str report_of(const Findings& findings, nb::handle format) {
  const std::map<std::string, ReportFormat> formats{{"table", ReportFormat::table},
                                                    {"json", ReportFormat::json},
                                                    {"csv", ReportFormat::csv},
                                                    {"html", ReportFormat::html}};
  std::ostringstream text;
  findings.write(text, formats.at(text_of(format)));
  return python_text(text.view());
}

void define(nb::module_& module) {
  nb::set_leak_warnings(false);  // a daemon thread may still hold a result at the end
  nb::register_exception_translator(translate);
  module.attr("version") = PACKSIM_VERSION;
  module.def("host_memory", host_memory);
  nb::class_<Findings>(module, "Findings")
      .def("report", report_of)
      .def_ro("notes", &Findings::notes)
      .def_ro("failure", &Findings::failure)
      .def_ro("total", &Findings::total)
      .def_ro("outputs", &Findings::outputs)
      .def_ro("tensors", &Findings::tensors)
      .def_ro("rows", &Findings::rows)
      .def_ro("simulations", &Findings::simulations);
  nb::class_<Steps>(module, "Steps").def("run", &Steps::run);
  nb::class_<Simulator>(module, "Simulator")
      .def(nb::init<nb::handle>())
      .def("run", &Simulator::run)
      .def("count", &Simulator::count)
      .def("compare", &Simulator::compare)
      .def("sweep", &Simulator::sweep)
      .def("decoding", &Simulator::decoding, nb::rv_policy::take_ownership);
}

}  // namespace
}  // namespace packsim::python

NB_MODULE(_core, module) { packsim::python::define(module); }
