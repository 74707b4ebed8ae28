# cmake -DFOLDER=<folder> -DDIGEST=<sha256> -P check_frozen.cmake: fails unless the folder's files have that digest.
file(GLOB_RECURSE files RELATIVE ${FOLDER} ${FOLDER}/*)
set(listing "")
foreach(file IN LISTS files)
  file(SHA256 ${FOLDER}/${file} sum)
  string(APPEND listing "${sum}  ${file}\n")
endforeach()
string(SHA256 found "${listing}")
if(NOT found STREQUAL DIGEST)
  message(FATAL_ERROR "${FOLDER} stands for programs that users have written, and must not change. Restore it, and "
    "mend the library instead. Its digest is now ${found}.")
endif()
