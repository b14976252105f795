// The grammar. It writes code as it reads, so there is no tree.
#include "core/expression.hpp"

#include <fmt/format.h>

#include "core/expression_scope.hpp"

namespace loomfft {
namespace language {
namespace {

constexpr int max_nesting = 32;
constexpr int max_instructions = 4096;
constexpr int max_references = 32;

constexpr int comparing = 3;

// How tightly an operator that groups from the left binds, or 0 for any other token.
int precedence_of(std::string_view text) {
  if (text == "||") return 1;
  if (text == "&&") return 2;
  if (text == "<" || text == "<=" || text == ">" || text == ">=" || text == "==" || text == "!=") return comparing;
  if (text == "+" || text == "-") return 4;
  return text == "*" || text == "/" ? 5 : 0;
}

class Parser {
 public:
  explicit Parser(Expression& expression)
      : expression_(expression),
        tokens_(tokens_of(expression)),
        builder_(expression.scope.precision),
        integers_(expression.scope, builder_),
        names_(expression, builder_, integers_) {}

  void parse() {
    const Value result = conditional();
    if (peek().kind != Token::Kind::end) {
      peek().place.refuse("the expression is complete; join this with an operator, or remove it");
    }
    expression_.gives_complex = result.is_complex();
    builder_.finish(result.number().re, result.number().im, expression_);
    if (expression_.references.size() > max_references) {
      result.place.refuse("this reads {} elements of arrays; read at most {}", expression_.references.size(),
                          max_references);
    }
  }

 private:
  [[nodiscard]] const Token& peek() const { return tokens_[next_]; }
  bool accept(std::string_view symbol) {
    const bool is_there = peek().text == symbol;
    next_ += is_there ? 1 : 0;
    return is_there;
  }
  void expect(std::string_view symbol, const Token& opening) {
    if (accept(symbol)) return;
    peek().place.refuse("the {} in column {} is still open; write {} or an operator", opening.text,
                        opening.place.offset + 1, symbol);
  }

  // Every value passes through here, so code that grows too large is refused within one operation.
  [[nodiscard]] Value placed(Value value, const Place& place) const {
    if (builder_.size() > max_instructions) {
      tokens_[next_ - 1].place.refuse(
          "the expression grows beyond {} operations; compute a part beforehand, as an array", max_instructions);
    }
    value.place = place;
    return value;
  }

  // All recursion that the text can prolong passes through here.
  Value nested(Value (Parser::*rule)()) {
    if (++depth_ > max_nesting) peek().place.refuse("this is nested more than {} deep; flatten it", max_nesting);
    Value result = (this->*rule)();
    --depth_;
    return result;
  }

  Value conditional() {
    Value condition = binary(1);
    const Token& mark = peek();
    if (!accept("?")) return condition;
    const Value a = nested(&Parser::conditional);
    expect(":", mark);
    return placed(choose(condition, a, nested(&Parser::conditional)), condition.place);
  }

  Value binary(int least) {
    Value left = unary();
    while (precedence_of(peek().text) >= least) {
      const std::string_view symbol = tokens_[next_++].text;
      const Value right = binary(precedence_of(symbol) + 1);
      if (precedence_of(symbol) == comparing && precedence_of(peek().text) == comparing) {
        peek().place.refuse("comparisons do not chain; write a < b && b < c");
      }
      left = placed(apply(symbol, left, right, integers_), left.place);
    }
    return left;
  }

  Value unary() {
    const Token& first = peek();
    if (accept("!")) return placed(!nested(&Parser::unary).truth(), first.place);
    if (accept("-") || accept("+")) {
      return placed(apply(first.text, Real(0), nested(&Parser::unary), integers_), first.place);
    }
    Value base = placed(primary(), first.place);
    if (!accept("^") && !accept("**")) return base;
    return placed(apply("^", base, nested(&Parser::unary), integers_), first.place);
  }

  Value primary() {
    const Token& token = peek();
    if (accept("(")) {
      Value inner = nested(&Parser::conditional);
      expect(")", token);
      return inner;
    }
    if (token.kind == Token::Kind::symbol || token.kind == Token::Kind::end) {
      token.place.refuse("a value is missing; write a number, a name or (");
    }
    ++next_;
    if (token.kind == Token::Kind::number) return token.number;
    if (token.kind == Token::Kind::imaginary_number) return Complex{0, token.number};
    if (peek().text == "(") return call(token);
    return peek().text == "[" ? names_.element_of(token, list("]")) : names_.value_of(token);
  }

  Value call(const Token& name) {
    const Function* function = function_named(name.text);
    if (function == nullptr) {
      std::vector<std::string_view> known;
      for (const Function& other : functions()) known.push_back(other.name);
      name.place.refuse("there is no such function; use one of {}", fmt::join(known, " "));
    }
    const std::vector<Value> arguments = list(")");
    if (std::ssize(arguments) != function->arguments) {
      name.place.refuse("{} takes {}; give that many, not {}", name.text,
                        function->arguments == 1 ? "one argument" : "two arguments", arguments.size());
    }
    return function->call(arguments.front(), arguments.back());
  }

  std::vector<Value> list(std::string_view closing) {
    const Token& opening = tokens_[next_++];
    std::vector<Value> items{nested(&Parser::conditional)};
    while (accept(",")) items.push_back(nested(&Parser::conditional));
    expect(closing, opening);
    return items;
  }

  Expression& expression_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
  Builder builder_;
  Integers integers_;
  Names names_;
};

}  // namespace
}  // namespace language

Expression parse_expression(const std::string& text, Scope scope) {
  language::check_names(scope);
  Expression expression{.text = text, .scope = std::move(scope)};
  language::Parser(expression).parse();
  return expression;
}

}  // namespace loomfft
