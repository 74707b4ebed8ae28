# Compares a folder of layout tables with digests.tsv, or with -DWRITE=ON rewrites that from AMD's own tables.
#
#     cmake -DFOLDER=<folder> [-DWRITE=ON] -P digests.cmake
#
# A row has a table, an instruction, its modifiers, and the first 64 bits of the SHA-256 of that line of the table.
cmake_minimum_required(VERSION 3.25)
set(committed ${CMAKE_CURRENT_LIST_DIR}/digests.tsv)

set(found "")
file(GLOB tables ${FOLDER}/*.jsonl)
foreach(table IN LISTS tables)
  cmake_path(GET table STEM name)
  file(STRINGS ${table} lines)
  foreach(line IN LISTS lines)
    string(SHA256 digest "${line}")
    string(SUBSTRING ${digest} 0 16 digest)
    string(REGEX MATCH [["instruction":"([^"]*)"[^{]*("registers":{[^}]*},)?"modifiers":({[^}]*})]] key "${line}")
    list(APPEND found "${name}\t${CMAKE_MATCH_1}\t${CMAKE_MATCH_3}\t${digest}")
  endforeach()
endforeach()
if(NOT found)
  message(FATAL_ERROR "${FOLDER} has no tables")
endif()

if(WRITE)
  list(JOIN found "\n" text)
  file(WRITE ${committed} "${text}\n")
  return()
endif()

file(STRINGS ${committed} expected)
set(missing ${expected})
list(REMOVE_ITEM missing ${found})
list(REMOVE_ITEM found ${expected})
list(TRANSFORM missing PREPEND "  only in digests.tsv: ")
list(TRANSFORM found PREPEND "  only in the folder:  ")
list(APPEND missing ${found})
if(missing)
  list(JOIN missing "\n" text)
  message(FATAL_ERROR "${FOLDER} differs from the layouts that were verified:\n${text}")
endif()
