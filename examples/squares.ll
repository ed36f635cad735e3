; Prints the sum of the squares from 1 to 10.

@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr readonly, ...)

define i32 @main() {
entry:
  br label %loop

loop:
  %n = phi i32 [ 1, %entry ], [ %next, %loop ]
  %before = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %square = mul nsw i32 %n, %n
  %sum = add nsw i32 %before, %square
  %next = add nuw i32 %n, 1
  %more = icmp ule i32 %next, 10
  br i1 %more, label %loop, label %done

done:
  %written = call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret i32 0
}
