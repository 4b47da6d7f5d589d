# Fails if a library imports anything that throws, exits or allocates infallibly.
#
#   cmake -DNM=nm -DLIBRARIES=a.a,b.so -P imports.cmake

set(forbidden
  "std::|operator new|operator delete|__cxa_(throw|rethrow|allocate|guard|pure|thread_atexit|call_|begin_catch)"
  "__gxx_personality|_Unwind_Resume|__tls_get_addr| (abort|exit|_exit|_Exit|quick_exit|raise|__assert_fail)(@|$)")
list(JOIN forbidden "|" forbidden)

string(REPLACE "," ";" LIBRARIES "${LIBRARIES}")
foreach(library IN LISTS LIBRARIES)
  execute_process(COMMAND "${NM}" --undefined-only --demangle --print-file-name "${library}"
    OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n]+" imports "${output}")
  if(NOT imports)
    message(FATAL_ERROR "${library} has no imports at all, so nothing was checked")
  endif()
  foreach(import IN LISTS imports)
    # Tiller's own functions may mention std:: in their parameters. Unwrapping a failure is the one deliberate stop.
    if(import MATCHES "${forbidden}" AND NOT import MATCHES " U tiller::|:must.cpp.o: +U abort$")
      message(SEND_ERROR "${import}")
    endif()
  endforeach()
endforeach()
