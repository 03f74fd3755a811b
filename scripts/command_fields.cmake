# Writes the C++ twin of the structs and enums in rtl/commands, so that they are defined once.
#
# The struct `name_t` becomes NameFields. Its `visit` gives each field in order, the most significant
# first, to be read or set. A field is `logic`, `logic [N:0]` with a number for N, `index_t`,
# `ports_t`, or an earlier struct or enum. Fields that are numbered down to 0 become an array.
#
# The enum `name_t` becomes Name, and its items lose their first word.

function(camel_case type result)
  string(REGEX REPLACE "_t$" "" type ${type})
  string(REPLACE "_" ";" words ${type})
  set(name "")
  foreach(word ${words})
    string(SUBSTRING ${word} 0 1 first)
    string(SUBSTRING ${word} 1 -1 rest)
    string(TOUPPER ${first} first)
    string(APPEND name ${first}${rest})
  endforeach()
  set(${result} ${name} PARENT_SCOPE)
endfunction()

# Also notes the enum's width, in bits_of_<type>.
function(twin_of_enum enum result)
  string(REGEX MATCH "\\[([0-9]+):0\\] *{(.*)} *([a-z_]+)" whole "${enum}")
  math(EXPR width "${CMAKE_MATCH_1} + 1")
  set(bits_of_${CMAKE_MATCH_3} ${width} PARENT_SCOPE)
  camel_case(${CMAKE_MATCH_3} name)
  string(TOLOWER "${CMAKE_MATCH_2}" items)
  string(REGEX REPLACE "\n  [a-z]+_" "\n  " items "${items}")
  set(${result} "enum class ${name} {${items}};\n\n" PARENT_SCOPE)
endfunction()

function(twin_of_struct source struct result)
  string(REGEX MATCH "{(.*)} *([a-z_]+)" whole "${struct}")
  set(body "${CMAKE_MATCH_1}")
  camel_case(${CMAKE_MATCH_2} name)
  string(REGEX MATCHALL "[a-z][^,]*," fields "${body}")
  set(members "")
  set(visits "")
  set(array "")
  foreach(field ${fields})
    if(NOT field MATCHES "^([a-z_]+) *(\\[ *([0-9]+):0\\])? +([a-z_0-9]+),$")
      message(FATAL_ERROR "${source}: cannot read the field '${field}'")
    endif()
    set(type ${CMAKE_MATCH_1})
    set(top "${CMAKE_MATCH_3}")
    set(label ${CMAKE_MATCH_4})

    set(twin Index)
    set(width "")
    if(type STREQUAL "logic" AND top STREQUAL "")
      set(twin bool)
      set(width 1)
    elseif(type STREQUAL "logic")
      math(EXPR width "${top} + 1")
    elseif(type STREQUAL "index_t")
      set(width kIndexField)
    elseif(type STREQUAL "ports_t")
      set(width kSharedPorts)
    elseif(DEFINED bits_of_${type})
      camel_case(${type} twin)
      set(width ${bits_of_${type}})
    else()
      camel_case(${type} twin)
      string(APPEND twin Fields)
    endif()

    set(member ${label})
    string(REGEX REPLACE "[0-9]$" "0" first ${label})
    if(body MATCHES " ${first}," AND label MATCHES "^([a-z_]+)([0-9])$")
      set(member "${CMAKE_MATCH_1}[${CMAKE_MATCH_2}]")
      if(NOT array STREQUAL CMAKE_MATCH_1)
        set(array ${CMAKE_MATCH_1})
        math(EXPR count "${CMAKE_MATCH_2} + 1")
        string(APPEND members "  std::array<${twin}, ${count}> ${array}{};\n")
      endif()
    else()
      string(APPEND members "  ${twin} ${member}{};\n")
    endif()
    if(width STREQUAL "")
      string(APPEND visits "    field.nested(\"${label}\", self.${member});\n")
    else()
      string(APPEND visits "    field(\"${label}\", self.${member}, ${width});\n")
    endif()
  endforeach()
  set(${result} "struct ${name}Fields {\n${members}
  template <class Self, class Field>
  static constexpr void visit(Self& self, Field& field) {\n${visits}  }
  bool operator==(const ${name}Fields&) const = default;\n};\n\n" PARENT_SCOPE)
endfunction()

# A file may use those before it.
set(code "")
foreach(stem piece product requantise record train sweep rows registers)
  set(source ${PROJECT_SOURCE_DIR}/rtl/commands/${stem}.svh)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  string(REGEX REPLACE " *//[^\n]*" "" text "${text}")
  string(REPLACE ";" "," text "${text}")  # which CMake would take for the end of a list's item
  string(REGEX MATCHALL "typedef [^{]*{[^}]*} *[a-z_]+" types "${text}")
  foreach(type ${types})
    if(type MATCHES "^typedef enum")
      twin_of_enum("${type}" twin)
    else()
      twin_of_struct(${source} "${type}" twin)
    endif()
    string(APPEND code "${twin}")
  endforeach()
endforeach()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/commands/fields.h @ONLY CONTENT
"// Written by scripts/command_fields.cmake from rtl/commands.
#pragma once

#include <array>
#include <utility>

#include \"sim/program/sections.h\"

namespace packsim {

// The width of an `index_t`, which depends on the config.
inline constexpr int kIndexField = 0;

${code}}  // namespace packsim
")
