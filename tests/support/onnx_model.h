// Small ONNX models, written as text.
#pragma once

#include <onnx/onnx_pb.h>

#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {

class Model {
 public:
  // A dimension is a number or a symbol.
  Model& input(const std::string& name, const std::vector<std::string>& dimensions,
               onnx::TensorProto::DataType type = onnx::TensorProto::FLOAT);
  // `data` is in protobuf's text form. Without any, the constant is all ones.
  Model& constant(const std::string& name, const Shape& shape, const std::string& data = "");
  Model& scalar(const std::string& name, double value);
  Model& integers(const std::string& name, const Shape& values);
  // Each line is "output = Type(inputs) attributes", with the attributes in protobuf's text form.
  Model& ops(const std::string& lines);
  // Besides the last node's.
  Model& output(const std::string& name);
  // As m.onnx. Returns its path.
  std::string save(const Folder& folder) const;

 private:
  onnx::ModelProto proto_;
};

class Onnx : public testing::Test, protected Folder {
 protected:
  using Words = std::vector<std::string>;

  static Words ops_of(const Workload& workload);
  Workload load(const Model& model) const { return load_workload(model.save(*this)); }
  std::string refusal_of(const Model& model) const {
    return refusal([&] { load(model); });
  }
};

}  // namespace packsim
