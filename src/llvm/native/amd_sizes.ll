; The two functions of ROCm's device library that the rocdl dialect's own ops call, with an axis from 0 to 2.
;
; They read the dispatch packet, which is the same for every version of the code object. From byte 4 it has the size
; of a work group on each axis, in 16 bits, and from byte 12 that of the grid in threads, in 32 bits.

define internal i32 @rt.group_size(i32 %axis) alwaysinline nounwind {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %sizes = getelementptr i8, ptr addrspace(4) %packet, i32 4
  %place = getelementptr i16, ptr addrspace(4) %sizes, i32 %axis
  %size = load i16, ptr addrspace(4) %place, align 2, !invariant.load !{}
  %wide = zext i16 %size to i32
  ret i32 %wide
}

define internal i32 @rt.grid_size(i32 %axis) alwaysinline nounwind {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %sizes = getelementptr i8, ptr addrspace(4) %packet, i32 12
  %place = getelementptr i32, ptr addrspace(4) %sizes, i32 %axis
  %size = load i32, ptr addrspace(4) %place, align 4, !invariant.load !{}
  ret i32 %size
}

; The last group on an axis has only the threads that are left.
define i64 @__ockl_get_local_size(i32 %axis) alwaysinline nounwind {
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %is_x = icmp eq i32 %axis, 0
  %is_y = icmp eq i32 %axis, 1
  %y_or_z = select i1 %is_y, i32 %y, i32 %z
  %group = select i1 %is_x, i32 %x, i32 %y_or_z
  %full = call i32 @rt.group_size(i32 %axis)
  %all = call i32 @rt.grid_size(i32 %axis)
  %before = mul i32 %group, %full
  %left = sub i32 %all, %before
  %size = call i32 @llvm.umin.i32(i32 %full, i32 %left)
  %wide = zext i32 %size to i64
  ret i64 %wide
}

define i64 @__ockl_get_num_groups(i32 %axis) alwaysinline nounwind {
  %full = call i32 @rt.group_size(i32 %axis)
  %all = call i32 @rt.grid_size(i32 %axis)
  %last = sub i32 %all, 1
  %last_group = udiv i32 %last, %full
  %count = add i32 %last_group, 1
  %wide = zext i32 %count to i64
  ret i64 %wide
}
