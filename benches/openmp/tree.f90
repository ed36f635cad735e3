! A binary tree of tasks that do nearly nothing, so that only their cost counts.
program tree
  implicit none
  integer :: total
  !$omp parallel
  !$omp single
  total = leaves(27)
  !$omp end single
  !$omp end parallel
  print '(i0)', total
contains
  recursive integer function leaves(height) result(count)
    integer, value :: height
    integer :: left, right
    count = 1
    if (height < 2) return
    !$omp task shared(left)
    left = leaves(height - 1)
    !$omp end task
    !$omp task shared(right)
    right = leaves(height - 2)
    !$omp end task
    !$omp taskwait
    count = left + right
  end function
end program
