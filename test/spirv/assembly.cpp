#include "spirv/assembly.hpp"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>

namespace test {
namespace {

constexpr const char* capabilities =
    "Addresses Kernel Linkage GenericPointer Int8 Int16 Int64 Int64Atomics Float16 Float64 Vector16 Groups";

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

/// Zero for anything that is not a scalar type's name.
unsigned bitsOf(const std::string& scalar) {
  static const std::map<std::string, unsigned> bits{{"bool", 1},   {"uchar", 8},  {"ushort", 16},
                                                    {"uint", 32},  {"ulong", 64}, {"half", 16},
                                                    {"float", 32}, {"double", 64}};
  return bits.contains(scalar) ? bits.at(scalar) : 0;
}

bool isInteger(const std::string& scalar) { return scalar[0] == 'u'; }
std::string scalarOf(const std::string& type) { return type.substr(0, type.find_first_of("0123456789")); }

uint64_t integerBits(const std::string& scalar, const std::string& literal) {
  return std::stoull(literal, nullptr, 0) & (UINT64_MAX >> (64 - bitsOf(scalar)));
}

class ModuleText {
 public:
  void add(const std::string& statement) {
    std::string line;
    const auto tokens = split(statement, ' ');
    if (tokens.empty()) return;
    for (const std::string& token : tokens) {
      line += (token[0] == '#'   ? constant(token.substr(1))
               : token[0] == '%' ? id(token.substr(1))
                                 : token) +
              " ";
    }
    sectionFor(tokens) += line + "\n";
  }

  std::string text() {
    std::string text;
    for (const std::string& name : split(capabilities, ' ')) text += "OpCapability " + name + "\n";
    text += capabilities_ + extensions_ + "%std = OpExtInstImport \"OpenCL.std\"\n" + imports_ +
            "OpMemoryModel Physical64 OpenCL\n";
    if (body_.empty()) return text + annotations_ + declarations_ + functions_;

    add("OpDecorate %globalId BuiltIn GlobalInvocationId");
    add("%globalId = OpVariable %Input.ulong3 Input");
    add("%kernelType = OpTypeFunction %void %CrossWorkgroup.uint" + parameterTypes_);
    return text + "OpEntryPoint Kernel %k \"k\"" + variables_ + "\n" + modes_ + annotations_ + declarations_ +
           functions_ +
           "%k = OpFunction %void None %kernelType\n%out = OpFunctionParameter %CrossWorkgroup.uint\n" +
           parameters_ + "%entry = OpLabel\n" + locals_ +
           "%ids = OpLoad %ulong3 %globalId\n%id = OpCompositeExtract %ulong %ids 0\n" + body_ +
           "OpReturn\nOpFunctionEnd\n";
  }

 private:
  std::string& sectionFor(const std::vector<std::string>& tokens) {
    const std::string& opcode = tokens[tokens[0][0] == '%' ? 2 : 0];
    const auto mentions = [&](const char* part) { return opcode.find(part) != std::string::npos; };
    if (inFunction_ || opcode == "OpFunction") {
      inFunction_ = opcode != "OpFunctionEnd";
      return functions_;
    }
    if (opcode == "OpCapability") return capabilities_;
    if (opcode == "OpExtension") return extensions_;
    if (opcode == "OpExtInstImport") return imports_;
    if (mentions("ExecutionMode") || opcode == "OpEntryPoint" || opcode == "OpString") return modes_;
    if (mentions("Decorat")) return annotations_;
    if (mentions("OpType") || mentions("Constant")) return declarations_;
    if (opcode == "OpFunctionParameter") {
      parameterTypes_ += " " + tokens[3];
      return parameters_;
    }
    if (opcode != "OpVariable") return body_;
    if (tokens[4] == "Function") return locals_;
    variables_ += " " + tokens[0];
    return declarations_;
  }

  std::string declare(const std::string& name, const std::string& definition) {
    if (declared_.insert(name).second) declarations_ += "%" + name + " = " + definition + "\n";
    return "%" + name;
  }

  std::string id(const std::string& name) {
    const std::string scalar = scalarOf(name);
    if (const size_t dot = name.find('.'); dot != std::string::npos) {
      return declare(name, "OpTypePointer " + name.substr(0, dot) + " " + id(name.substr(dot + 1)));
    }
    if (name == "void") return declare(name, "OpTypeVoid");
    if (bitsOf(scalar) == 0) return "%" + name;
    if (name != scalar) return declare(name, "OpTypeVector " + id(scalar) + " " + name.substr(scalar.size()));
    if (name == "bool") return declare(name, "OpTypeBool");
    const std::string bits = std::to_string(bitsOf(name));
    return declare(name, isInteger(name) ? "OpTypeInt " + bits + " 0" : "OpTypeFloat " + bits);
  }

  std::string constant(const std::string& spelling) {
    const std::string type = split(spelling, ':')[0];
    const std::string literal = split(spelling, ':')[1];
    const std::string name =
        "c" + std::to_string(constants_.emplace(spelling, constants_.size()).first->second);
    if (type == "bool")
      return declare(name, (literal == "true" ? "OpConstantTrue " : "OpConstantFalse ") + id(type));
    if (type == scalarOf(type)) {
      return declare(name, "OpConstant " + id(type) + " " +
                               (isInteger(type) ? std::to_string(integerBits(type, literal)) : literal));
    }
    std::string parts;
    for (const std::string& part : split(literal, ',')) parts += " " + constant(scalarOf(type) + ":" + part);
    return declare(name, "OpConstantComposite " + id(type) + parts);
  }

  std::string capabilities_, extensions_, imports_, modes_, annotations_, declarations_, functions_;
  std::string parameters_, parameterTypes_, locals_, body_, variables_;
  std::set<std::string> declared_;
  std::map<std::string, size_t> constants_;
  bool inFunction_ = false;
};

}  // namespace

Words assembleText(const std::string& text, unsigned minorVersion) {
  spv_target_env environment{};
  spvParseTargetEnv(("spv1." + std::to_string(minorVersion)).c_str(), &environment);
  spv_context context = spvContextCreate(environment);
  spv_binary binary = nullptr;
  spv_diagnostic diagnostic = nullptr;
  spvTextToBinary(context, text.data(), text.size(), &binary, &diagnostic);
  const std::string problem = diagnostic ? diagnostic->error : "";
  const Words words = binary ? Words(binary->code, binary->code + binary->wordCount) : Words();
  spvBinaryDestroy(binary);
  spvDiagnosticDestroy(diagnostic);
  spvContextDestroy(context);
  if (words.empty()) throw std::runtime_error("cannot assemble: " + problem + "\n" + text);

  if (const char* directory = std::getenv("SPIRV_SEED_DIR"); directory && words.size() < 4096) {
    std::ofstream(directory + ("/" + std::to_string(std::hash<std::string>()(text))), std::ios::binary)
        .write(reinterpret_cast<const char*>(words.data()), static_cast<std::streamsize>(words.size() * 4));
  }
  return words;
}

Words assemble(const std::string& statements) {
  ModuleText module;
  for (const std::string& line : split(statements, '\n')) {
    for (const std::string& statement : split(line, ';')) module.add(statement);
  }
  // An id may not hold a dot.
  std::string text = module.text();
  bool inId = false;
  for (char& character : text) {
    inId = character == '%' || (inId && character != ' ' && character != '\n');
    if (inId && character == '.') character = '_';
  }
  return assembleText(text);
}

std::vector<uint8_t> constantBytes(const std::string& constant) {
  const std::string scalar = scalarOf(split(constant, ':')[0]);
  std::vector<uint8_t> bytes;
  for (const std::string& literal : split(split(constant, ':')[1], ',')) {
    const auto append = [&](auto value) {
      const auto* first = reinterpret_cast<const uint8_t*>(&value);
      bytes.insert(bytes.end(), first, first + bitsOf(scalar) / 8);
    };
    if (isInteger(scalar)) append(integerBits(scalar, literal));
    if (scalar == "float") append(std::stof(literal));
    if (scalar == "double") append(std::stod(literal));
  }
  return bytes;
}

Words assemble(const Expression& expression) {
  const std::string type = split(expression.expected, ':')[0];
  const std::string address = type == "uint" ? "OpCopyObject" : "OpBitcast";
  return assemble(expression.statements + "; %result = " + address + " %CrossWorkgroup." + type +
                  " %out; OpStore %result %r");
}

Program SpirvFixture::load(const Words& words) const {
  return create(clCreateProgramWithIL, context, words.data(), words.size() * 4);
}

Program SpirvFixture::built(Program program) const {
  if (clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS) {
    throw std::runtime_error(buildLog(program));
  }
  return program;
}

bool SpirvFixture::takes(const std::string& statements) const {
  const auto offered = infoList<const char*>(clGetDeviceInfo, device, CL_DEVICE_SPIRV_EXTENSIONS);
  const auto uses = [&](const char* type) { return statements.find(type) != std::string::npos; };
  return std::ranges::count(offered, std::string_view("SPV_INTEL_arbitrary_precision_integers")) != 0 ||
         (!uses("OpTypeInt 65") && !uses("OpTypeInt 128"));
}

Kernel SpirvFixture::kernelOf(const std::string& statements) const {
  return kernel(built(load(assemble(statements))), "k");
}

}  // namespace test
