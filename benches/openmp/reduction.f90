! Many short parallel loops, so that both the loop and the cost of the construct count.
program reduction
  implicit none
  integer, parameter :: n = 200000
  integer :: i, round
  real(8) :: total, x(n)
  x = [(1d0 / i, i = 1, n)]
  total = 0
  do round = 1, 5000
    !$omp parallel do reduction(+: total)
    do i = 1, n
      total = total + x(i) * round
    end do
  end do
  print '(es14.6)', total
end program
