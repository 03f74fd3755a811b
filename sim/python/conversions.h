// From the plain Python values of packsim/_requests.py to the library's, and back. All of it needs
// the interpreter's lock.
#pragma once

#include <nanobind/nanobind.h>

#include "sim/formats/output_array.h"
#include "sim/formats/requests.h"

namespace packsim::python {

namespace nb = nanobind;

// Bytes that are no UTF-8, as a path may have, pass both ways as Python's own functions pass them.
std::string text_of(nb::handle text);
nb::str python_text(std::string_view text);
nb::list python_texts(const std::vector<std::string>& texts);

// A name, or a document. Messages place its values as `name['layers'][0]`.
NameOrDocument source_of(nb::handle source, const std::string& name);
// It refers to the bytes of a model, so `workload` must outlive it.
WorkloadRequest workload_request_of(nb::handle workload);
ConfigRequest config_request_of(nb::handle config);

// By name, each as (NumPy's description, shape, bytes).
nb::dict python_arrays(const std::map<std::string, OutputArray>& arrays);

}  // namespace packsim::python
