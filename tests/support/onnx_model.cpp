#include "tests/support/onnx_model.h"

#include <google/protobuf/text_format.h>

#include <regex>

namespace packsim {
namespace {

void parse_text(const std::string& text, google::protobuf::Message& message) {
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
}

}  // namespace

Model& Model::input(const std::string& name, const std::vector<std::string>& dimensions,
                    onnx::TensorProto::DataType type) {
  onnx::ValueInfoProto& info = *proto_.mutable_graph()->add_input();
  info.set_name(name);
  onnx::TypeProto_Tensor& tensor = *info.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(type);
  for (const std::string& d : dimensions) {
    auto& dimension = *tensor.mutable_shape()->add_dim();
    std::isdigit(d[0]) != 0 ? dimension.set_dim_value(std::stol(d)) : dimension.set_dim_param(d);
  }
  return *this;
}

Model& Model::constant(const std::string& name, const Shape& shape, const std::string& data) {
  onnx::TensorProto& tensor = *proto_.mutable_graph()->add_initializer();
  parse_text(fmt::format("name: '{}' dims: {} {}", name, to_text(shape),
                         data.empty() ? "data_type: 1" : data),
             tensor);
  if (data.empty()) tensor.mutable_float_data()->Resize(static_cast<int>(element_count(shape)), 1);
  return *this;
}

Model& Model::scalar(const std::string& name, double value) {
  return constant(name, {}, fmt::format("data_type: 1 float_data: {}", value));
}

Model& Model::integers(const std::string& name, const Shape& values) {
  return constant(name, {std::ssize(values)}, "data_type: 7 int64_data: " + to_text(values));
}

Model& Model::ops(const std::string& lines) {
  const std::regex form(R"((\w+) = (\w+)\((.*)\)(.*))");
  for (std::sregex_iterator line(lines.begin(), lines.end(), form); line != std::sregex_iterator();
       ++line) {
    const std::string inputs = std::regex_replace(line->str(3), std::regex("\\w+"), "'$&'");
    const std::string attributes =
        std::regex_replace(line->str(4), std::regex(R"(\{(\w+))"), "attribute {name: '$1'");
    parse_text(fmt::format("output: '{}' op_type: '{}' input: [{}] {}", line->str(1), line->str(2),
                           inputs, attributes),
               *proto_.mutable_graph()->add_node());
  }
  return *this;
}

Model& Model::output(const std::string& name) {
  proto_.mutable_graph()->add_output()->set_name(name);
  return *this;
}

std::string Model::save(const Folder& folder) const {
  Model whole = *this;
  whole.output(proto_.graph().node().rbegin()->output(0));
  whole.proto_.add_opset_import()->set_version(17);
  return folder.write("m.onnx", whole.proto_.SerializeAsString());
}

Onnx::Words Onnx::ops_of(const Workload& workload) {
  Words ops;
  for (const Layer& layer : workload.layers) ops.push_back(layer.op);
  return ops;
}

}  // namespace packsim
