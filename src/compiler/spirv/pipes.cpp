// Pipes, which become the calls that Clang makes for them.

#include "compiler/spirv/translation.hpp"

namespace poclstatic::spirv {
namespace {

struct PipeCall {
  spv::Op opcode;
  const char* name;
  /// The result, then what follows the pipe and precedes the packet's size and alignment: i an integer,
  /// r a reservation, p a pointer, v nothing.
  const char* signature;
  bool takesScope = false;
};

constexpr auto pipeCalls = std::to_array<PipeCall>({
    {spv::OpReadPipe, "read_pipe_2", "ip"},
    {spv::OpWritePipe, "write_pipe_2", "ip"},
    {spv::OpReservedReadPipe, "read_pipe_4", "irip"},
    {spv::OpReservedWritePipe, "write_pipe_4", "irip"},
    {spv::OpReserveReadPipePackets, "reserve_read_pipe", "ri"},
    {spv::OpReserveWritePipePackets, "reserve_write_pipe", "ri"},
    {spv::OpCommitReadPipe, "commit_read_pipe", "vr"},
    {spv::OpCommitWritePipe, "commit_write_pipe", "vr"},
    {spv::OpGroupReserveReadPipePackets, "reserve_read_pipe", "ri", true},
    {spv::OpGroupReserveWritePipePackets, "reserve_write_pipe", "ri", true},
    {spv::OpGroupCommitReadPipe, "commit_read_pipe", "vr", true},
    {spv::OpGroupCommitWritePipe, "commit_write_pipe", "vr", true},
    {spv::OpGetNumPipePackets, "get_pipe_num_packets", "i"},
    {spv::OpGetMaxPipePackets, "get_pipe_max_packets", "i"},
});

llvm::Value* callPipe(Translation& t, const PipeCall& entry) {
  size_t next = entry.takesScope;
  llvm::Value* pipe = t.operand(next++);
  const llvm::TargetExtType* type = asOpaque(pipe->getType(), "spirv.Pipe");
  if (!type) t.refuse("the operand must be a pipe");
  const bool isRead = type->getIntParameter(0) == spv::AccessQualifierReadOnly;
  std::string name = entry.name;
  t.expect(name.find(isRead ? "write" : "read") == std::string::npos,
           "the pipe's access qualifier does not allow it");
  if (name.starts_with("get_")) name += isRead ? "_ro" : "_wo";
  if (entry.takesScope) name = (t.isSubGroupScope(0) ? "sub_group_" : "work_group_") + name;

  llvm::Type* reservation = t.opaqueType("spirv.ReserveId");
  llvm::SmallVector<llvm::Value*, 6> arguments{pipe};
  for (const char kind : std::string(entry.signature + 1) + "ii") {
    arguments.push_back(kind == 'i'   ? t.integer(next, 32)
                        : kind == 'p' ? t.genericPointer(next)
                                      : t.operand(next, reservation));
    ++next;
  }
  const char result = entry.signature[0];
  return t.call("__" + name,
                result == 'i'   ? t.builder.getInt32Ty()
                : result == 'r' ? reservation
                                : t.builder.getVoidTy(),
                arguments);
}

}  // namespace

Outcome translatePipe(Translation& t) {
  if (const auto* entry = lookUp(pipeCalls, t.opcode())) return callPipe(t, *entry);
  if (t.opcode() != spv::OpIsValidReserveId) return std::nullopt;
  return t.builtin("is_valid_reserve_id", t.builder.getInt1Ty(),
                   {t.operand(0, t.opaqueType("spirv.ReserveId"))});
}

}  // namespace poclstatic::spirv
