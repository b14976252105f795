#include "kernel/moves.hpp"

#include "ir/reals.hpp"

namespace loomfft::kernel {
namespace {

using ir::Condition;
using ir::Index;
using plan::Move;

// One move of element i, on the side of memory.
struct Moved {
  const Move* move;
  std::int64_t i;
  Port::Reals reals;
};

ir::Real on_its_way(const TileWork& work, const Move::Part& part, const Butterfly& butterfly, std::int64_t i,
                    const ir::Real& value) {
  return ir::or_zero(work.builder, within(part.is_nonzero, butterfly, i, 0), value, work.real) * part.gain.value();
}

// As plan::Access describes.
void apply(const Expressions& expressions, const Expression& expression, const Butterfly& butterfly,
           std::vector<Moved>& all, Expressions::Outside outside) {
  const bool by_parts = !expression.has_complex_side();
  std::vector<Expressions::Element> elements;
  for (const auto& [move, i, reals] : all) {
    for (std::size_t j = 0; j < (by_parts ? move->parts.size() : 1); ++j) {
      elements.push_back({i, &move->parts[j].index, &move->bounds, {reals[j], by_parts ? ir::Real() : reals[1]}});
    }
  }
  const Values values = expressions.of(expression, butterfly, elements, outside);
  auto value = values.begin();
  for (Moved& moved : all) {
    moved.reals = {value->re, value->im};
    if (by_parts && moved.move->parts.size() == 2) moved.reals[1] = (++value)->re;
    ++value;
  }
}

void add_to(Values& values, const TileWork& work, const Butterfly& butterfly, const Moved& loaded) {
  const auto& [move, i, reals] = loaded;
  for (std::size_t j = 0; j < move->parts.size(); ++j) {
    ir::Real& sum = move->parts[j].part == 0 ? values[i].re : values[i].im;
    sum = sum + on_its_way(work, move->parts[j], butterfly, i, reals[j]);
  }
}

Butterfly located(const Locate& locate, const Butterfly& butterfly, const Condition& exists = Condition()) {
  return locate ? locate(butterfly, exists) : butterfly;
}

}  // namespace

std::size_t loaded_values(const TileWork& work, const Butterfly& butterfly) {
  return butterfly.size() * (work.phase.load.apply ? work.phase.load.moves.size() : 1);
}

Values load_share(const TileWork& work, const Port& port, const Butterfly& dealt, const Condition& exists,
                  const Index& batch_count) {
  const plan::Access& access = work.phase.load;
  const Butterfly butterfly = located(work.locate_load, dealt, exists);
  Values values(loaded_values(work, butterfly), {0, 0});
  for (std::int64_t i = 0; i < butterfly.size(); ++i) {
    for (std::size_t m = 0; m < access.moves.size(); ++m) {
      const Move& move = access.moves[m];
      const Condition is_there = exists && within(move.bounds, butterfly, i, batch_count);
      if (is_there.never()) continue;
      const Port::Reals reals = port.load(move, butterfly, i, is_there);
      if (access.apply) {
        values[i * access.moves.size() + m] = {reals[0], reals[1]};
      } else {
        add_to(values, work, butterfly, {&move, i, reals});
      }
    }
  }
  return values;
}

void finish_load(const TileWork& work, const Expressions& expressions, Share& share) {
  const plan::Access& access = work.phase.load;
  if (!access.apply) return;
  const Butterfly butterfly = located(work.locate_load, share.butterfly);
  std::vector<Moved> all;
  auto value = share.values.begin();
  for (std::int64_t i = 0; i < butterfly.size(); ++i) {
    for (const Move& move : access.moves) {
      all.push_back({&move, i, {value->re, value->im}});
      ++value;
    }
  }
  apply(expressions, *access.apply->expression, butterfly, all, Expressions::Outside::still_zero);
  share.values.assign(butterfly.size(), {0, 0});
  for (const Moved& loaded : all) add_to(share.values, work, butterfly, loaded);
}

// A compiler moves no load above a store, so with an expression all the stores come last.
void store_share(const TileWork& work, const Port& port, const Expressions& expressions, const Share& share,
                 const Index& batch_count) {
  const plan::Access& access = work.phase.store;
  const Butterfly butterfly = located(work.locate_store, share.butterfly);
  std::vector<Moved> waiting;
  const auto store = [&] {
    for (const auto& [move, i, reals] : waiting) {
      port.store(*move, butterfly, i, reals, within(move->bounds, butterfly, i, batch_count));
    }
    waiting.clear();
  };
  for (std::int64_t i = 0; i < std::ssize(share.values); ++i) {
    const Value& value = share.values[i];
    for (const Move& move : access.moves) {
      if (within(move.bounds, butterfly, i, batch_count).never()) continue;
      Port::Reals& reals = waiting.emplace_back(Moved{&move, i}).reals;
      for (std::size_t j = 0; j < move.parts.size(); ++j) {
        reals[j] = on_its_way(work, move.parts[j], butterfly, i, move.parts[j].part == 0 ? value.re : value.im);
      }
      if (!access.apply) store();
    }
  }
  if (access.apply) {
    apply(expressions, *access.apply->expression, butterfly, waiting, Expressions::Outside::anything);
  }
  store();
}

}  // namespace loomfft::kernel
