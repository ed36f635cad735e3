// LLVM's pipelines, set up as opt sets them up.

#include "native.h"

#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

extern "C" {

// The plugin stays loaded, and its options are known from now on.
const PassPlugin *rt_load_plugin(RtText path, RtSink error) {
  auto plugin = PassPlugin::Load(path.ref().str());
  return error.check(plugin.takeError()) ? new PassPlugin(*plugin) : nullptr;
}

// False if the pipeline is malformed. Other errors go to the context's handler.
bool rt_run_passes(TargetMachine *machine, LLVMModuleRef module, RtText pipeline, const PassPlugin *const *plugins,
                   size_t count, RtSink error) {
  PassInstrumentationCallbacks callbacks;
  PassBuilder builder(machine, PipelineTuningOptions(), std::nullopt, &callbacks);
  for (const PassPlugin *plugin : ArrayRef(plugins, count))
    plugin->registerPassBuilderCallbacks(builder);

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  const TargetOptions &options = machine->Options;
  TargetLibraryInfoImpl library(machine->getTargetTriple(), options.VecLib);
  functions.registerPass([&] { return TargetLibraryAnalysis(library); });
  modules.registerPass([&] {
    return RuntimeLibraryAnalysis(machine->getTargetTriple(), options.ExceptionModel, options.FloatABIType,
                                  options.EABIVersion, options.MCOptions.ABIName, options.VecLib);
  });
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);
  StandardInstrumentations instruments(unwrap(module)->getContext(), /*DebugLogging=*/false);
  instruments.registerCallbacks(callbacks, &modules);

  ModulePassManager passes;
  if (!error.check(builder.parsePassPipeline(passes, pipeline.ref())))
    return false;
  passes.run(*unwrap(module), modules);
  return true;
}
}
