// Words host code that CUDA accepts without complaint, and that does not do what it seems to.
#include "report/wording/writer.h"

namespace warpschool::wording {

void write(Writer& out, const evidence::HostMemoryGone& found) {
  out.headline("a graph copies {} host memory that is gone",
               found.side == evidence::CopySide::kSource ? "from" : "to");
  if (found.variable.empty()) {
    out.note("the {} of the copy at {} has been freed", side_name(found.side),
             out.line(found.node_at));
  } else {
    out.note("the copy at {} names `{}`, whose function has returned", out.line(found.node_at),
             found.variable);
  }
  out.cause("a graph keeps a copy's addresses, and goes to them again at every launch");
}

void write(Writer& out, const evidence::BadMatrix& found) {
  using evidence::BadMatrix;
  const std::string name = found.memory ? out.introduce(*found.memory) : "";
  const std::string operand = found.operand == "s" ? "alpha or beta" : found.operand;
  switch (found.fault) {
    case BadMatrix::kNotOnDevice:
      return out.headline("{} is given a pointer for {} that is not to device memory",
                          found.function, operand);
    case BadMatrix::kFreed:
      return out.headline("{} is given {} for {}, after it was freed", found.function, name,
                          operand);
    case BadMatrix::kOutOfBounds:
      out.headline("{} goes outside {}, which it is given for {}", found.function, name, operand);
      out.label("covers {} from offset {}", counted(found.span, "byte"), found.offset);
      return out.note(
          "by the sizes and strides in the call, {} is {} x {}, and cuBLAS stores a matrix column "
          "by column",
          operand, found.rows, found.columns);
    case BadMatrix::kUnwritten:
      break;
  }
  out.headline("{} uses {} where nothing has written it", found.function, name);
  out.label("reads offset {} as part of {}", found.offset, operand);
  if (operand == "C") out.note("C is an input too, unless beta is 0");
}

void write(Writer& out, const evidence::EarlyClock& found) {
  out.headline("the host reads its clock while a kernel may still be running");
  out.note("the launch at {} returns at once, and nothing has waited for it since",
           out.line(found.launch));
  out.help("to time the kernel, call cudaDeviceSynchronize before each reading, or use events");
}

void write(Writer& out, const evidence::CaptureEscaped& found) {
  out.headline("this work runs now, and is not part of the graph that is being captured");
  out.note("the capture that began at {} records another stream", out.line(found.began_at));
  out.help("to have the graph repeat it, give it the captured stream");
}

void write(Writer& out, const evidence::WideMemsetValue& found) {
  const unsigned byte = static_cast<unsigned>(found.value) & 0xffU;
  out.headline("{} sets bytes, and {} is no byte", found.function, found.value);
  out.label("sets every byte to {:#04x}", byte);
  out.note("each 4-byte element becomes {:#010x}", byte * 0x0101'0101U);
  out.help("to give every element a value, use a kernel or a copy");
}

void write(Writer& out, const evidence::ArchOnHost& found) {
  if (found.macro.empty()) {
    out.headline("host code tests __CUDA_ARCH__");
  } else {
    out.headline("host code uses `{}`, which depends on __CUDA_ARCH__", found.macro);
  }
  out.cause("host code is compiled with __CUDA_ARCH__ undefined, whatever the GPU is");
  out.help("on the host, ask cudaGetDeviceProperties for `major` and `minor`");
}

}  // namespace warpschool::wording
