// The sizes are from NVIDIA's data sheets, and from the CUDA C++ Programming Guide's table
// "Technical Specifications per Compute Capability".
#include "course/cards.h"

#include "course/toml_table.h"

namespace warpschool {
namespace {

struct CardSizes {
  const char* id;
  const char* name;
  unsigned architecture;
  unsigned multiprocessors;
  unsigned threads_per_multiprocessor;
  unsigned blocks_per_multiprocessor;
  unsigned shared_per_multiprocessor;
  bool is_calibrated;
};

// By KnownCard.
constexpr auto kKnownCards = std::to_array<CardSizes>({
    {"h100", "H100", 90, 132, 2048, 32, 233'472, true},
    {"h200", "H200", 90, 132, 2048, 32, 233'472, true},
    {"a100", "A100", 80, 108, 2048, 32, 167'936, false},
    {"t4", "T4", 75, 40, 1024, 16, 65'536, false},
    {"rtx4090", "RTX 4090", 89, 128, 1536, 24, 102'400, false},
});

ProfiledCard card_of(const CardSizes& sizes, const Speeds& speeds) {
  ProfiledCard found{
      {.name = sizes.name, .speeds = speeds}, sizes.architecture, sizes.is_calibrated};
  Card& card = found.card;
  card.multiprocessors = sizes.multiprocessors;
  card.threads_per_multiprocessor = sizes.threads_per_multiprocessor;
  card.blocks_per_multiprocessor = sizes.blocks_per_multiprocessor;
  card.shared_per_multiprocessor = sizes.shared_per_multiprocessor;
  if (sizes.architecture < 80) card.shared_reserved_per_block = 0;
  card.shared_per_block_opt_in = card.shared_per_multiprocessor - card.shared_reserved_per_block;
  return found;
}

ProfiledCard read_card(const fs::path& path) {
  Strings keys = {"name",
                  "architecture",
                  "multiprocessors",
                  "threads_per_multiprocessor",
                  "blocks_per_multiprocessor",
                  "shared_bytes_per_multiprocessor"};
  for (const SpeedRow& row : kSpeedTable) keys.emplace_back(row.name);
  const toml::table file = parse_toml(path);
  const TomlTable table(file, keys);
  const auto number = [&](std::string_view key, double least, double most = 1e6) {
    table.require(table.has(key), fmt::format("`{}` is missing", key));
    const double value = *table.number(key);
    if (!(value >= least && value <= most))
      reject(file.get(key)->source(), fmt::format("`{}` must be from {} to {}", key, least, most));
    return value;
  };
  const auto whole = [&](std::string_view key, unsigned least) {
    return static_cast<unsigned>(number(key, least));
  };
  Speeds speeds;
  for (std::size_t i = 0; i < kSpeedCount; ++i) {
    const std::string_view key = kSpeedTable[i].name;
    // Below 1 two costs would come to more than their sum, and a high power of a time underflows.
    speeds.values[i] = key.ends_with("_exponent") ? number(key, 1, 16) : number(key, 0.01);
  }
  const std::string name = table.text("name");
  return card_of({"", name.c_str(), whole("architecture", 50), whole("multiprocessors", 1),
                  whole("threads_per_multiprocessor", Card{}.threads_per_block),
                  whole("blocks_per_multiprocessor", 1),
                  whole("shared_bytes_per_multiprocessor",
                        Card{}.shared_per_block + Card{}.shared_reserved_per_block),
                  true},
                 speeds);
}

}  // namespace

Strings card_names() {
  Strings names;
  for (const CardSizes& sizes : kKnownCards) names.emplace_back(sizes.id);
  return names;
}

ProfiledCard find_card(const std::string& name) {
  if (lower_case(name).ends_with(".toml")) return read_card(name);
  const std::string id = replace_all(without_spaces(lower_case(name)), "-", "");
  for (std::size_t i = 0; i < kKnownCards.size(); ++i) {
    if (id == kKnownCards[i].id)
      return card_of(kKnownCards[i], speeds_of(static_cast<KnownCard>(i)));
  }
  throw Error("there is no card `{}`: give one of {}, or a file from `warpschool calibrate`", name,
              join(card_names(), ", "));
}

}  // namespace warpschool
