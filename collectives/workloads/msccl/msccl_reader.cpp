#include <fmt/format.h>

#include <charconv>
#include <map>

#include "collectives/workloads/msccl/msccl.hpp"
#include "common/text.hpp"
#include "common/xml_file.hpp"

namespace fabricheck {
namespace {

constexpr std::size_t max_xml_bytes = std::size_t{128} << 20U;
constexpr std::int64_t max_msccl_ranks = 1 << 16, max_msccl_chunks = 1 << 24, max_blocks_of_rank = 1 << 15;

// clang-format off
constexpr auto step_types = std::to_array<MscclFile::Type>({
    //      receives, reads source, reads destination, stores, sends
    {"s",    false, true,  false, false, true},
    {"r",    true,  false, false, true,  false},
    {"rcs",  true,  false, false, true,  true},
    {"rrc",  true,  true,  false, true,  false},
    {"rrcs", true,  true,  false, true,  true},
    {"rrs",  true,  true,  false, false, true},
    {"cpy",  false, true,  false, true,  false},
    {"re",   false, true,  true,  true,  false},
    {"nop",  false, false, false, false, false}});
// clang-format on

class MscclReader {
 public:
  explicit MscclReader(LineReader& reader) : xml_(reader) { file_.name = reader.name(); }

  MscclFile read() && {
    const pugi::xml_node algo = xml_.top();
    if (std::string_view(algo.name()) != "algo") throw failure(algo, "an MSCCL file has one <algo> at its top");
    if (const pugi::xml_node other = algo.next_sibling()) throw failure(other, "a file may hold only one <algo>");
    read_head(algo);
    const std::vector<pugi::xml_node> gpus = numbered_children(algo, "gpu", "id");
    if (gpus.size() != file_.ranks)
      throw failure(algo, fmt::format("ngpus is {}, but there are {} <gpu> elements", file_.ranks, gpus.size()));
    for (const pugi::xml_node gpu : gpus) read_gpu(gpu);
    return std::move(file_);
  }

 private:
  [[nodiscard]] Error failure(pugi::xml_node node, const std::string& why) const {
    return bad_input(fmt::format("{}:{}: {}", file_.name, xml_.line_of(node), why));
  }

  [[nodiscard]] std::string_view text_of(pugi::xml_node node, const char* name) const {
    const pugi::xml_attribute attribute = node.attribute(name);
    if (attribute.empty()) throw failure(node, fmt::format("<{}> lacks the attribute {}", node.name(), name));
    for (pugi::xml_attribute other = attribute.next_attribute(); !other.empty(); other = other.next_attribute()) {
      if (std::string_view(other.name()) == name) throw failure(node, fmt::format("{} is given twice", name));
    }
    return trim(attribute.value());
  }

  // -1 becomes `none`.
  std::uint32_t number_of(pugi::xml_node node, const char* name, std::int64_t least, std::int64_t most) const {
    const std::string_view text = text_of(node, name);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
      throw failure(node, fmt::format("{} is {}, but must be a whole number from {} to {}", name, in_quotes(text),
                                      least, format_count(static_cast<Count>(most))));
    }
    return value == -1 ? none : narrow(value);
  }

  // The children in the order of their numbers, which must run from 0 without a gap.
  std::vector<pugi::xml_node> numbered_children(pugi::xml_node parent, std::string_view tag, const char* key) const {
    std::map<std::uint32_t, pugi::xml_node> by_number;
    for (const pugi::xml_node child : parent.children()) {
      const std::string_view name = child.name();
      if (name == "copy") continue;
      if (name == "op") throw failure(child, "<op> elements are of an older dialect, which is not read; use <step>");
      if (name != tag) throw failure(child, fmt::format("only <{}> may stand in <{}>", tag, parent.name()));
      if (!by_number.emplace(number_of(child, key, 0, INT32_MAX), child).second)
        throw failure(child, fmt::format("an earlier <{}> has the same {}", tag, key));
    }
    std::vector<pugi::xml_node> children;
    for (const auto& [number, child] : by_number) {
      if (number != children.size())
        throw failure(child, fmt::format("there is no <{} {}=\"{}\"> before this one", tag, key, children.size()));
      children.push_back(child);
    }
    return children;
  }

  void read_head(pugi::xml_node algo) {
    if (const pugi::xml_node old = algo.child("gpu").child("tb").child("op"))
      numbered_children(old.parent(), "step", "s");
    const auto bare = [](std::string_view name) { return replace_all(canonical_name(name), "-", ""); };
    const std::string_view name = text_of(algo, "coll");
    const auto* named =
        std::ranges::find(collective_names, bare(name), [&](const auto& one) { return bare(one.name); });
    if (named == collective_names.end())
      throw failure(algo, fmt::format("coll is {}, whose result fabricheck cannot check", in_quotes(name)));
    file_.collective = named->value;
    file_.ranks = number_of(algo, "ngpus", 1, max_msccl_ranks);
    file_.chunks = number_of(algo, "nchunksperloop", 1, max_msccl_chunks);
    file_.is_in_place = number_of(algo, "inplace", 0, 1) == 1;
    const bool is_divided = file_.collective != Collective::all_reduce && !has_root(file_.collective);
    if (is_divided && file_.chunks % file_.ranks != 0)
      throw failure(algo, fmt::format("nchunksperloop must be a multiple of ngpus in an {}", name));
  }

  void read_gpu(pugi::xml_node gpu) {
    const std::uint32_t rank = narrow(file_.scratch_chunks.size());
    file_.scratch_chunks.push_back(number_of(gpu, "s_chunks", 0, max_msccl_chunks));
    const std::vector<pugi::xml_node> blocks = numbered_children(gpu, "tb", "id");
    if (std::ssize(blocks) > max_blocks_of_rank) throw failure(gpu, "a rank is past the limit of 32,768 thread blocks");
    const std::size_t first_block = file_.blocks.size();
    std::vector<pugi::xml_node> steps;
    for (const pugi::xml_node tb : blocks) {
      const std::vector<pugi::xml_node> own = numbered_children(tb, "step", "s");
      const MscclFile::Block block{rank,
                                   narrow(file_.blocks.size() - first_block),
                                   number_of(tb, "chan", 0, INT32_MAX),
                                   number_of(tb, "send", -1, file_.ranks - 1),
                                   number_of(tb, "recv", -1, file_.ranks - 1),
                                   narrow(file_.steps.size() + steps.size()),
                                   narrow(own.size())};
      if (block.sends_to == rank || block.receives_from == rank) throw failure(tb, "a block's peer is its own rank");
      file_.blocks.push_back(block);
      steps.insert(steps.end(), own.begin(), own.end());
    }
    const std::span<const MscclFile::Block> of_rank = std::span(file_.blocks).subspan(first_block);
    auto step = steps.begin();
    for (const MscclFile::Block& block : of_rank) {
      for (std::uint32_t i = 0; i < block.steps; ++i) read_step(*step++, block, of_rank);
    }
  }

  MscclFile::Location location_of(pugi::xml_node step, const char* buffer, const char* offset) const {
    const std::string_view name = text_of(step, buffer);
    const std::size_t number = name.size() == 1 ? std::string_view("ios").find(name) : std::string_view::npos;
    if (number == std::string_view::npos)
      throw failure(step, fmt::format("{} is {}, but must be i, o or s", buffer, in_quotes(name)));
    return {static_cast<MscclFile::Buffer>(number), number_of(step, offset, 0, max_msccl_chunks)};
  }

  void read_step(pugi::xml_node node, const MscclFile::Block& block, std::span<const MscclFile::Block> of_rank) {
    const std::string_view name = text_of(node, "type");
    const auto* type = std::ranges::find(step_types, name, &MscclFile::Type::name);
    if (type == step_types.end())
      throw failure(node,
                    fmt::format("the type {} is none of s, r, rcs, rrc, rrcs, rrs, cpy, re and nop", in_quotes(name)));
    if ((type->sends && block.sends_to == none) || (type->receives && block.receives_from == none))
      throw failure(node, fmt::format("a step of type {} needs a peer, and its <tb> has -1", name));
    MscclFile::Step step{type, {}, {}, 0, narrow(&block - file_.blocks.data()), xml_.line_of(node)};
    if (name != "nop") step.chunks = number_of(node, "cnt", 1, max_msccl_chunks);
    if (type->reads_source) step.source = location_of(node, "srcbuf", "srcoff");
    if (type->stores) step.destination = location_of(node, "dstbuf", "dstoff");
    if (const std::uint32_t other = number_of(node, "depid", -1, std::ssize(of_rank) - 1); other != none) {
      const std::uint32_t number = number_of(node, "deps", 0, INT32_MAX);
      if (number >= of_rank[other].steps) throw failure(node, fmt::format("block {} has no step {}", other, number));
      step.waits_for = of_rank[other].first_step + number;
    }
    file_.steps.push_back(step);
  }

  MscclFile file_;
  XmlFile xml_;
};

}  // namespace

std::string MscclFile::place(std::uint32_t step) const {
  const Block& block = blocks[steps[step].block];
  return fmt::format("{}:{}: rank {}, block {}, step {}", name, steps[step].line, block.rank, block.id,
                     step - block.first_step);
}

MscclFile read_msccl(LineReader& reader) {
  reader.limit_to(max_xml_bytes);
  return MscclReader(reader).read();
}

}  // namespace fabricheck
