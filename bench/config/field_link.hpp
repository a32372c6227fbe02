#pragma once

#include <string>

#include <liftbench/bench/config/bench_source.hpp>
#include <liftbench/bench/config/transform_text.hpp>

namespace liftbench::bench {

/// One line of a `map`, with its names resolved.
struct LinkSource {
    const schema::MapEntry& entry;
    const FieldLines& lines;
    std::string path;  ///< of the entry in its file
    TransformText text;
    const dbc::Signal& field;
    const dbc::Signal& signal;
    std::string field_name;   ///< `DesiredFloor.floor`
    std::string signal_name;  ///< `Dispatch.Target`
    FieldNeed need;
};

/// Works out how the field's values translate. The link's places are left to the caller. Throws
/// InputError if the signal cannot hold what the plant needs.
FieldLink link_field(const LinkSource& source);

/// What a signal must hold for this field, in words: `0 to 35000 mm, in steps of 100 mm or less`.
std::string describe_need(const dbc::Signal& field, const FieldNeed& need);

}  // namespace liftbench::bench
