// Target machines and code generation, set up as llc sets them up.

#include "native.h"

#include "llvm-c/TargetMachine.h"
#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/CodeGenCWrappers.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

// Mirrors `Request` in native/machine.rs. The numbers are those of LLVM's enumerations.
struct RtMachineRequest {
  RtText triple, cpu, features, abi, splitDwarfFile;
  LLVMCodeModel codeModel;
  uint8_t level, relocationModel, floatAbi, fpContract, exceptionModel, vectorLibrary;
  bool functionSections, dataSections;
};
RT_LAYOUT(RtMachineRequest, 96, RT_AT(triple, 0), RT_AT(cpu, 16), RT_AT(features, 32), RT_AT(abi, 48),
          RT_AT(splitDwarfFile, 64), RT_AT(codeModel, 80), RT_AT(level, 84), RT_AT(relocationModel, 85),
          RT_AT(floatAbi, 86), RT_AT(fpContract, 87), RT_AT(exceptionModel, 88), RT_AT(vectorLibrary, 89),
          RT_AT(functionSections, 90), RT_AT(dataSections, 91));
static_assert(FloatABI::Soft == 1 && FloatABI::Hard == 2 && FPOpFusion::Fast == 0 && FPOpFusion::Strict == 2);
static_assert(int(ExceptionHandling::DwarfCFI) == 1 && int(ExceptionHandling::Wasm) == 5);
static_assert(int(VectorLibrary::Accelerate) == 1 && int(VectorLibrary::SVML) == 5 && int(VectorLibrary::AMDLIBM) == 8);

// A Rust writer that can go back, as it must for the headers of an object. Mirrors `File` in native/bytes.rs.
struct RtFile {
  void *state;
  void (*writeAt)(void *state, uint64_t offset, const char *data, size_t size);
};
RT_LAYOUT(RtFile, 16, RT_AT(state, 0), RT_AT(writeAt, 8));

class RtFileStream final : public raw_pwrite_stream {
  RtFile file;
  uint64_t end = 0;

  void write_impl(const char *data, size_t size) override {
    file.writeAt(file.state, end, data, size);
    end += size;
  }
  void pwrite_impl(const char *data, size_t size, uint64_t offset) override {
    flush();
    file.writeAt(file.state, offset, data, size);
  }
  uint64_t current_pos() const override { return end; }
  size_t preferred_buffer_size() const override { return 128 << 10; }

public:
  explicit RtFileStream(RtFile file) : file(file) {}
  ~RtFileStream() override { flush(); }
};

// Whether llc's own flags exist in this process.
static bool hasLlcFlags = false;

static const Target *findTarget(const Triple &triple) {
  std::string ignored;
  return TargetRegistry::lookupTarget(triple, ignored);
}

static TargetOptions llcDefaults(const Triple &triple) {
  if (hasLlcFlags)
    return codegen::InitTargetOptionsFromCodeGenFlags(triple);
  TargetOptions options;
  // With `.ctors` instead, a program linked by lld would skip its constructors.
  options.UseInitArray = true;
  options.DataSections = triple.hasDefaultDataSections();
  options.EmulatedTLS = triple.hasDefaultEmulatedTLS();
  options.EnableTLSDESC = triple.hasDefaultTLSDESC();
  return options;
}

static TargetOptions targetOptions(const Triple &triple, const RtMachineRequest &request) {
  TargetOptions options = llcDefaults(triple);
  options.FunctionSections = request.functionSections;
  options.DataSections |= request.dataSections;
  options.FloatABIType = FloatABI::ABIType(request.floatAbi);
  options.AllowFPOpFusion = FPOpFusion::FPOpFusionMode(request.fpContract);
  options.ExceptionModel = ExceptionHandling(request.exceptionModel);
  options.VecLib = VectorLibrary(request.vectorLibrary);
  options.MCOptions.ABIName = request.abi.ref();
  options.MCOptions.SplitDwarfFile = request.splitDwarfFile.ref();
  options.MCOptions.AsmVerbose = true;
  options.MCOptions.PreserveAsmComments = true;
  options.MCOptions.MCUseDwarfDirectory = MCTargetOptions::DefaultDwarfDirectory;
  return options;
}

extern "C" {

// Reads LLVM's options as llc would, its own among them. The first word is the program's name.
bool rt_parse_options(const char *const *words, int count, RtSink error) {
  static codegen::RegisterCodeGenFlags llcFlags;
  hasLlcFlags = true;
  RtStream stream(error);
  return cl::ParseCommandLineOptions(count, words, "", &stream);
}

// Some of llc's flags are attributes of each function.
void rt_apply_llc_flags(LLVMModuleRef module) {
  if (hasLlcFlags)
    codegen::setFunctionAttributes("", "", *unwrap(module));
}

// Sets a switch of LLVM's, and returns what it was.
bool rt_swap_switch(RtText name, bool value) {
  auto *option = static_cast<cl::opt<bool> *>(cl::getRegisteredOptions().lookup(name.ref()));
  return option && std::exchange(option->getValue(), value);
}

void rt_normalize_triple(RtText triple, RtSink out) { out << Triple::normalize(triple.ref()); }

// The usual name of the architecture, and what the names of its intrinsics start with.
void rt_triple_architecture(RtText triple, RtSink name, RtSink family) {
  Triple::ArchType architecture = Triple(triple.ref()).getArch();
  name << Triple::getArchTypeName(architecture);
  family << Triple::getArchTypePrefix(architecture);
}

void rt_triple_system(RtText name, RtSink out) {
  Triple triple(name.ref());
  out << Triple::getOSTypeName(triple.isMacOSX() ? Triple::MacOSX : triple.getOS());
}

void rt_triple_layout(RtText triple, RtText abi, RtSink out) {
  out << Triple(triple.ref()).computeDataLayout(abi.ref());
}

// For a remark that the options ask for, writes the name of its pass, its text and its file. Otherwise false.
bool rt_remark(LLVMDiagnosticInfoRef info, RtSink pass, RtSink text, RtSink file, unsigned *line, unsigned *column) {
  auto *remark = dyn_cast<DiagnosticInfoOptimizationBase>(unwrap(info));
  if (!remark || !remark->isEnabled())
    return false;
  pass << remark->getPassName();
  text << remark->getMsg();
  if (remark->isLocationAvailable()) {
    StringRef path;
    remark->getLocation(path, *line, *column);
    file << path;
  }
  return true;
}

// The `!srcloc` of the inline assembly that a diagnostic is about, or zero.
uint64_t rt_diagnostic_cookie(LLVMDiagnosticInfoRef info) {
  if (auto *assembly = dyn_cast<DiagnosticInfoInlineAsm>(unwrap(info)))
    return assembly->getLocCookie();
  auto *parsed = dyn_cast<DiagnosticInfoSrcMgr>(unwrap(info));
  return parsed ? parsed->getLocCookie() : 0;
}

// Writes a name on each line. False if there is no such target.
bool rt_target_names(RtText name, RtSink cpus, RtSink features) {
  Triple triple(name.ref());
  const Target *target = findTarget(triple);
  std::unique_ptr<MCSubtargetInfo> subtarget(target ? target->createMCSubtargetInfo(triple, "", "") : nullptr);
  if (!subtarget)
    return false;
  RtStream cpuLines(cpus), featureLines(features);
  for (const SubtargetSubTypeKV &cpu : subtarget->getAllProcessorDescriptions())
    cpuLines << cpu.Key << '\n';
  for (const SubtargetFeatureKV &feature : subtarget->getAllProcessorFeatures())
    featureLines << feature.Key << '\n';
  return true;
}

TargetMachine *rt_machine_create(const RtMachineRequest &request) {
  Triple triple(request.triple.ref());
  const Target *target = findTarget(triple);
  if (!target)
    return nullptr;
  bool jit;
  return target->createTargetMachine(triple, request.cpu.ref(), request.features.ref(), targetOptions(triple, request),
                                     Reloc::Model(request.relocationModel), unwrap(request.codeModel, jit),
                                     CodeGenOptLevel(request.level));
}

// Takes over the code model that the front end recorded in the module.
void rt_machine_follow_module(TargetMachine *machine, LLVMModuleRef module) {
  if (auto model = unwrap(module)->getCodeModel())
    machine->setCodeModel(*model);
  if (auto threshold = unwrap(module)->getLargeDataThreshold())
    machine->setLargeDataThreshold(*threshold);
}

// False if the target cannot write that kind of file. Other errors go to the context's handler.
bool rt_machine_emit(TargetMachine *machine, LLVMModuleRef module, bool object, RtFile out, RtFile splitDwarf) {
  RtFileStream stream(out), splitStream(splitDwarf);
  legacy::PassManager passes;
  const TargetOptions &options = machine->Options;
  passes.add(new TargetLibraryInfoWrapperPass(TargetLibraryInfoImpl(machine->getTargetTriple(), options.VecLib)));
  passes.add(new RuntimeLibraryInfoWrapper(machine->getTargetTriple(), options.ExceptionModel, options.FloatABIType,
                                           options.EABIVersion, options.MCOptions.ABIName, options.VecLib));
  CodeGenFileType type = object ? CodeGenFileType::ObjectFile : CodeGenFileType::AssemblyFile;
  bool splits = object && !options.MCOptions.SplitDwarfFile.empty();
  if (machine->addPassesToEmitFile(passes, stream, splits ? &splitStream : nullptr, type))
    return false;
  passes.run(*unwrap(module));
  return true;
}
}
