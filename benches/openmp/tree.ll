; ModuleID = 'FIRModule'
source_filename = "FIRModule"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.ident_t = type { i32, i32, i32, i32, ptr }

$_QQclX28693029 = comdat any

$_QQclX6fcc25d954d1b130cb7772a7e5e36bbd = comdat any

@_QQclX28693029 = linkonce constant [4 x i8] c"(i0)", comdat
@_QQclX6fcc25d954d1b130cb7772a7e5e36bbd = linkonce constant [37 x i8] c"/work/wt/omp/benches/openmp/tree.f90\00", comdat
@0 = private unnamed_addr constant [23 x i8] c";unknown;unknown;0;0;;\00", align 1
@1 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 22, ptr @0 }, align 8
@2 = private unnamed_addr constant %struct.ident_t { i32 0, i32 66, i32 0, i32 22, ptr @0 }, align 8

define void @_QQmain() local_unnamed_addr {
entry:
  %structArg = alloca { ptr }, align 8
  %0 = alloca i32, align 4
  %omp_global_thread_num = tail call i32 @__kmpc_global_thread_num(ptr nonnull @1)
  store ptr %0, ptr %structArg, align 8
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr nonnull @1, i32 1, ptr nonnull @_QQmain..omp_par, ptr nonnull %structArg)
  %1 = call ptr @_FortranAioBeginExternalFormattedOutput(ptr nonnull @_QQclX28693029, i64 4, ptr null, i32 6, ptr nonnull @_QQclX6fcc25d954d1b130cb7772a7e5e36bbd, i32 10) #5
  %2 = load i32, ptr %0, align 4, !tbaa !3
  %3 = call i1 @_FortranAioOutputInteger32(ptr %1, i32 %2) #5
  %4 = call i32 @_FortranAioEndIoStatement(ptr %1) #5
  ret void
}

; Function Attrs: nounwind
define internal void @_QQmain..omp_par(ptr noalias readnone captures(none) %tid.addr, ptr noalias readnone captures(none) %zero.addr, ptr readonly captures(none) %0) #0 {
omp.par.entry:
  %loadgep_ = load ptr, ptr %0, align 8, !align !9
  %omp_global_thread_num4 = tail call i32 @__kmpc_global_thread_num(ptr nonnull @1)
  %1 = tail call i32 @__kmpc_single(ptr nonnull @1, i32 %omp_global_thread_num4)
  %.not = icmp eq i32 %1, 0
  br i1 %.not, label %omp_region.end, label %omp.single.region

omp_region.end:                                   ; preds = %omp.par.entry, %omp.single.region
  tail call void @__kmpc_barrier(ptr nonnull @2, i32 %omp_global_thread_num4)
  ret void

omp.single.region:                                ; preds = %omp.par.entry
  %2 = tail call fastcc i32 @_QFPleaves(i32 31) #0
  store i32 %2, ptr %loadgep_, align 4, !tbaa !3
  tail call void @__kmpc_end_single(ptr nonnull @1, i32 %omp_global_thread_num4)
  br label %omp_region.end
}

; Function Attrs: nounwind
define internal fastcc i32 @_QFPleaves(i32 %0) unnamed_addr #0 {
  %2 = alloca i32, align 4
  %3 = alloca i32, align 4
  %4 = icmp slt i32 %0, 2
  br i1 %4, label %15, label %omp.private.init

omp.private.init:                                 ; preds = %1
  %omp.task.context_ptr = tail call dereferenceable_or_null(4) ptr @malloc(i64 4)
  store i32 %0, ptr %omp.task.context_ptr, align 4
  %omp_global_thread_num18 = tail call i32 @__kmpc_global_thread_num(ptr nonnull @1)
  %5 = tail call ptr @__kmpc_omp_task_alloc(ptr nonnull @1, i32 %omp_global_thread_num18, i32 1, i64 40, i64 16, ptr nonnull @_QFPleaves..omp_par)
  %6 = load ptr, ptr %5, align 8
  store ptr %omp.task.context_ptr, ptr %6, align 1
  %structArg.sroa.2.0..sroa_idx = getelementptr inbounds nuw i8, ptr %6, i64 8
  store ptr %3, ptr %structArg.sroa.2.0..sroa_idx, align 1
  %7 = call i32 @__kmpc_omp_task(ptr nonnull @1, i32 %omp_global_thread_num18, ptr nonnull %5)
  %omp.task.context_ptr5 = tail call dereferenceable_or_null(4) ptr @malloc(i64 4)
  store i32 %0, ptr %omp.task.context_ptr5, align 4
  %8 = call ptr @__kmpc_omp_task_alloc(ptr nonnull @1, i32 %omp_global_thread_num18, i32 1, i64 40, i64 16, ptr nonnull @_QFPleaves..omp_par.1)
  %9 = load ptr, ptr %8, align 8
  store ptr %omp.task.context_ptr5, ptr %9, align 1
  %structArg16.sroa.2.0..sroa_idx = getelementptr inbounds nuw i8, ptr %9, i64 8
  store ptr %2, ptr %structArg16.sroa.2.0..sroa_idx, align 1
  %10 = call i32 @__kmpc_omp_task(ptr nonnull @1, i32 %omp_global_thread_num18, ptr nonnull %8)
  %11 = call i32 @__kmpc_omp_taskwait(ptr nonnull @1, i32 %omp_global_thread_num18)
  %12 = load i32, ptr %3, align 4, !tbaa !10
  %13 = load i32, ptr %2, align 4, !tbaa !16
  %14 = add i32 %13, %12
  br label %15

15:                                               ; preds = %omp.private.init, %1
  %.0 = phi i32 [ 1, %1 ], [ %14, %omp.private.init ]
  ret i32 %.0
}

; Function Attrs: nounwind
define internal void @_QFPleaves..omp_par.1(i32 %global.tid.val13, ptr readonly captures(none) %0) #0 {
task.alloca9:
  %1 = load ptr, ptr %0, align 8
  %loadgep_omp.task.context_ptr5 = load ptr, ptr %1, align 8, !align !18
  %gep_ = getelementptr i8, ptr %1, i64 8
  %loadgep_ = load ptr, ptr %gep_, align 8, !align !9
  %2 = load i32, ptr %loadgep_omp.task.context_ptr5, align 4, !tbaa !19
  %3 = add i32 %2, -2
  %4 = tail call fastcc i32 @_QFPleaves(i32 %3)
  store i32 %4, ptr %loadgep_, align 4, !tbaa !16
  tail call void @free(ptr %loadgep_omp.task.context_ptr5)
  ret void
}

; Function Attrs: nounwind
define internal void @_QFPleaves..omp_par(i32 %global.tid.val, ptr readonly captures(none) %0) #0 {
task.alloca:
  %1 = load ptr, ptr %0, align 8
  %loadgep_omp.task.context_ptr = load ptr, ptr %1, align 8, !align !18
  %gep_ = getelementptr i8, ptr %1, i64 8
  %loadgep_ = load ptr, ptr %gep_, align 8, !align !9
  %2 = load i32, ptr %loadgep_omp.task.context_ptr, align 4, !tbaa !19
  %3 = add i32 %2, -1
  %4 = tail call fastcc i32 @_QFPleaves(i32 %3)
  store i32 %4, ptr %loadgep_, align 4, !tbaa !10
  tail call void @free(ptr %loadgep_omp.task.context_ptr)
  ret void
}

declare ptr @_FortranAioBeginExternalFormattedOutput(ptr, i64, ptr, i32, ptr, i32) local_unnamed_addr

declare zeroext i1 @_FortranAioOutputInteger32(ptr, i32) local_unnamed_addr

declare i32 @_FortranAioEndIoStatement(ptr) local_unnamed_addr

declare void @_FortranAProgramStart(i32, ptr, ptr, ptr) local_unnamed_addr

declare void @_FortranAProgramEndStatement() local_unnamed_addr

define noundef i32 @main(i32 %0, ptr %1, ptr %2) local_unnamed_addr {
  %structArg.i = alloca { ptr }, align 8
  %4 = alloca i32, align 4
  tail call void @_FortranAProgramStart(i32 %0, ptr %1, ptr %2, ptr null)
  call void @llvm.lifetime.start.p0(ptr nonnull %structArg.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %4)
  %omp_global_thread_num.i = tail call i32 @__kmpc_global_thread_num(ptr nonnull @1)
  store ptr %4, ptr %structArg.i, align 8
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr nonnull @1, i32 1, ptr nonnull @_QQmain..omp_par, ptr nonnull %structArg.i)
  %5 = call ptr @_FortranAioBeginExternalFormattedOutput(ptr nonnull @_QQclX28693029, i64 4, ptr null, i32 6, ptr nonnull @_QQclX6fcc25d954d1b130cb7772a7e5e36bbd, i32 10) #5
  %6 = load i32, ptr %4, align 4, !tbaa !3
  %7 = call i1 @_FortranAioOutputInteger32(ptr %5, i32 %6) #5
  %8 = call i32 @_FortranAioEndIoStatement(ptr %5) #5
  call void @llvm.lifetime.end.p0(ptr nonnull %structArg.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %4)
  call void @_FortranAProgramEndStatement()
  ret i32 0
}

; Function Attrs: nounwind
declare i32 @__kmpc_global_thread_num(ptr) local_unnamed_addr #0

; Function Attrs: convergent nounwind
declare i32 @__kmpc_single(ptr, i32) local_unnamed_addr #1

; Function Attrs: convergent nounwind
declare void @__kmpc_end_single(ptr, i32) local_unnamed_addr #1

; Function Attrs: convergent nounwind
declare void @__kmpc_barrier(ptr, i32) local_unnamed_addr #1

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @malloc(i64 noundef) local_unnamed_addr #2

; Function Attrs: mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @free(ptr allocptr noundef captures(none)) local_unnamed_addr #3

; Function Attrs: convergent nounwind
declare i32 @__kmpc_omp_taskwait(ptr, i32) local_unnamed_addr #1

; Function Attrs: nounwind
declare !callback !20 void @__kmpc_fork_call(ptr, i32, ptr, ...) local_unnamed_addr #0

; Function Attrs: nounwind
declare noalias ptr @__kmpc_omp_task_alloc(ptr, i32, i32, i64, i64, ptr) local_unnamed_addr #0

; Function Attrs: nounwind
declare i32 @__kmpc_omp_task(ptr, i32, ptr) local_unnamed_addr #0

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #4

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #4

attributes #0 = { nounwind }
attributes #1 = { convergent nounwind }
attributes #2 = { mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" }
attributes #3 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #5 = { memory(argmem: readwrite, inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0, !1}
!llvm.ident = !{!2}

!0 = !{i32 7, !"openmp", i32 31}
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !{!"Debian flang version 22.1.8"}
!3 = !{!4, !4, i64 0}
!4 = !{!"allocated data/_QFEtotal", !5, i64 0}
!5 = !{!"allocated data", !6, i64 0}
!6 = !{!"any data access", !7, i64 0}
!7 = !{!"any access", !8, i64 0}
!8 = !{!"Flang function root _QQmain"}
!9 = !{i64 4}
!10 = !{!11, !11, i64 0}
!11 = !{!"allocated data/_QFFleavesEleft", !12, i64 0}
!12 = !{!"allocated data", !13, i64 0}
!13 = !{!"any data access", !14, i64 0}
!14 = !{!"any access", !15, i64 0}
!15 = !{!"Flang function root _QFPleaves"}
!16 = !{!17, !17, i64 0}
!17 = !{!"allocated data/_QFFleavesEright", !12, i64 0}
!18 = !{i64 1}
!19 = !{!13, !13, i64 0}
!20 = !{!21}
!21 = !{i64 2, i64 -1, i64 -1, i1 true}
