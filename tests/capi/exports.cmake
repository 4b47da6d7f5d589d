# Checks that LIBRARY exports just the functions that the headers under INCLUDE declare, each with a version.

file(GLOB_RECURSE headers "${INCLUDE}/*.h")
set(declared)
foreach(header IN LISTS headers)
  file(READ "${header}" text)
  string(REGEX MATCHALL "\nTI_API [^(]+" functions "${text}")
  list(TRANSFORM functions REPLACE "^.*[ *](ti_[a-z_0-9]+)$" "\\1")
  list(APPEND declared ${functions})
endforeach()

execute_process(COMMAND "${NM}" --dynamic --defined-only "${LIBRARY}"
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+\n" exported "${symbols}")
list(FILTER exported EXCLUDE REGEX "^TILLER_[0-9.]+(@@TILLER_[0-9.]+)?\n")
list(TRANSFORM exported REPLACE "@@TILLER_[0-9.]+\n" "")

set(missing ${declared})
list(REMOVE_ITEM missing ${exported})
list(REMOVE_ITEM exported ${declared})
if(missing OR exported OR NOT declared)
  message(FATAL_ERROR "Declared, but not exported with a version: ${missing}\nExported, but not declared: ${exported}")
endif()
