// LLVM's pipelines, set up as opt sets them up.

#include "native.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

// A function with this attribute is expected to be inlined, and so to be optimised wherever it lands. Until then it gets
// only the passes that its size depends on most.
static constexpr StringLiteral ForInlining = "rt.for-inlining";
static constexpr StringLiteral LightPasses[] = {"LowerExpectIntrinsicPass", "SimplifyCFGPass", "SROAPass",
                                                "EarlyCSEPass",             "PromotePass",     "InstCombinePass"};

// Gives one that has outlasted the inliner the passes that it was spared.
struct CatchUp : PassInfoMixin<CatchUp> {
  FunctionPassManager passes;

  static bool isRequired() { return true; }

  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    if (!function.hasFnAttribute(ForInlining))
      return PreservedAnalyses::all();
    function.removeFnAttr(ForInlining);
    return passes.run(function, analyses);
  }
};

static void spareWhatIsInlined(PassBuilder &builder, PassInstrumentationCallbacks &callbacks) {
  callbacks.registerShouldRunOptionalPassCallback([](StringRef pass, const Any &unit) {
    auto *loop = any_cast<const Loop *>(&unit);
    auto *whole = any_cast<const Function *>(&unit);
    const Function *function = loop ? (*loop)->getHeader()->getParent() : whole ? *whole : nullptr;
    return !function || !function->hasFnAttribute(ForInlining) || is_contained(LightPasses, pass);
  });
  builder.registerOptimizerEarlyEPCallback([&](ModulePassManager &passes, OptimizationLevel level, auto phase) {
    if (level != OptimizationLevel::O0)
      passes.addPass(
          createModuleToFunctionPassAdaptor(CatchUp{{}, builder.buildFunctionSimplificationPipeline(level, phase)}));
  });
}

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
  if (any_of(*unwrap(module), [](Function &function) { return function.hasFnAttribute(ForInlining); }))
    spareWhatIsInlined(builder, callbacks);

  ModulePassManager passes;
  if (!error.check(builder.parsePassPipeline(passes, pipeline.ref())))
    return false;
  passes.run(*unwrap(module), modules);
  return true;
}
}
