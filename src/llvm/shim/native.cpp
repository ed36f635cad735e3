// Target machines and code generation, set up as llc sets them up.

#include "native.h"

#include "llvm-c/TargetMachine.h"
#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/CodeGenCWrappers.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

// Mirrors `Request` in native/machine.rs.
struct RtMachineRequest {
  RtText triple, cpu, features;
  uint8_t level, relocationModel;
  LLVMCodeModel codeModel;
  bool functionSections, dataSections;
};

static const Target *findTarget(const Triple &triple) {
  std::string ignored;
  return TargetRegistry::lookupTarget(triple, ignored);
}

static TargetOptions targetOptions(const Triple &triple, const RtMachineRequest &request) {
  TargetOptions options;
  // With `.ctors` instead, a program linked by lld would skip its constructors.
  options.UseInitArray = true;
  options.FunctionSections = request.functionSections;
  options.DataSections = request.dataSections || triple.hasDefaultDataSections();
  options.EmulatedTLS = triple.hasDefaultEmulatedTLS();
  options.EnableTLSDESC = triple.hasDefaultTLSDESC();
  options.MCOptions.AsmVerbose = true;
  options.MCOptions.PreserveAsmComments = true;
  options.MCOptions.MCUseDwarfDirectory = MCTargetOptions::DefaultDwarfDirectory;
  return options;
}

extern "C" {

bool rt_same_architecture(RtText first, RtText second) {
  return Triple(first.ref()).getArch() == Triple(second.ref()).getArch();
}

bool rt_same_system(RtText first, RtText second) {
  Triple a(first.ref()), b(second.ref());
  return a.getOS() == b.getOS() || (a.isMacOSX() && b.isMacOSX());
}

void rt_normalize_triple(RtText triple, RtSink out) { out << Triple::normalize(triple.ref()); }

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

unsigned rt_machine_index_width(const TargetMachine *machine) {
  return machine->createDataLayout().getIndexSizeInBits(0);
}

// Takes over the code model that the front end recorded in the module.
void rt_machine_follow_module(TargetMachine *machine, LLVMModuleRef module) {
  if (auto model = unwrap(module)->getCodeModel())
    machine->setCodeModel(*model);
  if (auto threshold = unwrap(module)->getLargeDataThreshold())
    machine->setLargeDataThreshold(*threshold);
}

// Gives the module the machine's triple, layout and processor. As with llc, a function's own processor wins, unless it
// is one of another architecture.
void rt_machine_adopt(const TargetMachine *machine, LLVMModuleRef module, RtText cpuName, RtText featureList,
                      bool foreign) {
  unwrap(module)->setTargetTriple(machine->getTargetTriple());
  unwrap(module)->setDataLayout(machine->createDataLayout());
  StringRef cpu = cpuName.ref(), features = featureList.ref();
  for (Function &function : *unwrap(module)) {
    if (foreign)
      for (StringRef name : {"target-cpu", "tune-cpu", "target-features"})
        function.removeFnAttr(name);
    if (function.isIntrinsic())
      continue;
    if (!cpu.empty() && !function.hasFnAttribute("target-cpu"))
      function.addFnAttr("target-cpu", cpu);
    StringRef own = function.getFnAttribute("target-features").getValueAsString();
    if (!features.empty())
      function.addFnAttr("target-features", own.empty() ? features.str() : (own + "," + features).str());
  }
}

// False if the target cannot write that kind of file. Other errors go to the context's handler.
bool rt_machine_emit(TargetMachine *machine, LLVMModuleRef module, bool object, RtSink out) {
  RtStream stream(out);
  // An object's headers are patched afterwards, which a pipe does not allow.
  buffer_ostream seekable(stream);
  legacy::PassManager passes;
  const TargetOptions &options = machine->Options;
  passes.add(new TargetLibraryInfoWrapperPass(machine->getTargetTriple()));
  passes.add(new RuntimeLibraryInfoWrapper(machine->getTargetTriple(), options.ExceptionModel, options.FloatABIType,
                                           options.EABIVersion, options.MCOptions.ABIName, options.VecLib));
  CodeGenFileType type = object ? CodeGenFileType::ObjectFile : CodeGenFileType::AssemblyFile;
  if (machine->addPassesToEmitFile(passes, seekable, nullptr, type))
    return false;
  passes.run(*unwrap(module));
  return true;
}
}
