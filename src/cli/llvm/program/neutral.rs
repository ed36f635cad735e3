//! Which programs cannot tell the JIT from a process of their own.
//!
//! The lists name what is known to be safe, so that a gap in them costs a link and never changes a result.

use crate::llvm::native::program::{Code, Library, Runtime};

/// Symbols of the C library that know nothing of threads, signals, other processes or the program's file.
const NEUTRAL: &str = "
    malloc calloc realloc free aligned_alloc posix_memalign memalign
    memcpy memmove memset memcmp memchr bcmp bzero strlen strnlen strcmp strncmp strcpy stpcpy strncpy strcat strncat
    strchr strrchr strstr strspn strcspn strpbrk strtok strdup strndup strerror tolower toupper
    __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc __errno_location
    atoi atol atoll atof strtol strtoll strtoul strtoull strtof strtod strtold abs labs llabs div ldiv qsort bsearch
    rand srand rand_r random srandom drand48 srand48 lrand48 getenv time clock_gettime gettimeofday
    stdin stdout stderr printf fprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf puts fputs putchar putc
    fputc fwrite fflush getchar getc fgetc ungetc fgets fread scanf fscanf sscanf __isoc99_scanf __isoc99_fscanf
    __isoc99_sscanf fopen fclose fseek ftell rewind feof ferror perror read write
    __printf_chk __fprintf_chk __sprintf_chk __snprintf_chk __memcpy_chk __memmove_chk __memset_chk __strcpy_chk
    ldexp ldexpf ldexpl frexp frexpf frexpl modf modff modfl scalbn scalbnf scalbnl copysign copysignf copysignl
    exit _exit _Exit abort atexit __cxa_atexit __dso_handle __stack_chk_fail";

/// A linked program that defines one of these replaces it for the libraries too.
const REPLACEABLE: [&str; 7] = ["malloc", "calloc", "realloc", "free", "aligned_alloc", "posix_memalign", "_Znwm"];

/// The JIT fills every byte, where the system's loader hands out zeros as they are touched.
const MOST_MEMORY: u64 = 1 << 30;

/// Who defines the symbols that are not the system's.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Others {
    Nobody,
    /// The libraries of `--shared-libs`, which are made for a JIT.
    Plugins,
}

pub(super) fn is_neutral(code: &Code, others: Others) -> bool {
    let is_harmless = |(name, runtime): (&str, Option<Runtime>)| match runtime {
        _ if NEUTRAL.split_whitespace().any(|known| known == name) => true,
        Some(Runtime::Maths) => true,
        Some(Runtime::Compiler) => !name.starts_with("_Unwind_"),
        Some(Runtime::C | Runtime::Cxx | Runtime::Atomics) => false,
        // LLVM's libraries are in this process, and would not be in the program's.
        Some(Runtime::OpenMp) | None => others == Others::Plugins && Library::PROCESS.symbol(name).is_none(),
    };
    code.obstacle().is_none()
        && code.memory() <= MOST_MEMORY
        && !REPLACEABLE.iter().any(|name| code.symbols.defines(name))
        && Runtime::providers(&code.symbols).all(is_harmless)
}
