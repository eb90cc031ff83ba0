#include "profile/source_code.h"

#include "profile/source_tokens.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
/* Those that could be taken for the name of what is declared. */
#define KEYWORDS                                                                                   \
	"alignas bool char const decltype default delete double explicit final float int long "    \
	"noexcept override requires sizeof static_assert throw try void __attribute__ __declspec " \
	"__typeof__ __asm__ _Static_assert public private protected"

/* The tokens have this many empty ones at each end, so that neighbours need no check. */
enum {
	MARGIN = 2
};

enum block_kind {
	BLOCK_NONE,
	BLOCK_NAMESPACE,
	BLOCK_CLASS,
	BLOCK_ENUM
};

struct block {
	enum name_scope scope;
	bool is_template;
};

struct statement {
	const struct source_token *first, *function;
	enum block_kind opens;
	int parentheses, angles;
	bool is_template, is_inline, must_be_seen, is_using, opens_std;
	bool in_value;  /* after `=` */
	bool in_clause; /* after the colon of a class or a constructor */
};

struct parser {
	struct source_code *code;
	VEC(struct source_token) tokens;
	VEC(struct block) blocks;
	struct statement now;
};

static bool is(const struct source_token *token, const char *text)
{
	return source_token_is(token, text);
}

static bool looks_like_macro(const struct source_token *token)
{
	return token->length && strspn(token->at, CAPITALS) == token->length;
}

static void add_name(struct parser *parser, const struct source_token *word, enum name_role role,
                     enum name_scope scope)
{
	VEC_ADD(&parser->code->names,
	        (struct code_name){word->at, word->length, role, scope, word->line, false});
}

static enum name_scope scope_of_use(const struct source_token *word)
{
	enum {
		LONGEST_CHAIN = 4
	};
	if (is(word - 1, ".") || is(word - 1, "->") || (is(word - 1, "::") && is(word - 2, ">")))
		return SCOPE_MEMBER;
	for (int i = 0; i < LONGEST_CHAIN && is(word - 1, "::") && word[-2].kind == TOKEN_WORD; i++)
		if (is(word -= 2, "std"))
			return SCOPE_STD;
	return SCOPE_PLAIN;
}

static void add_use(struct parser *parser, const struct source_token *word)
{
	if (word->kind != TOKEN_WORD)
		return;
	bool follows_type =
	        word[-1].kind == TOKEN_WORD
	                ? !source_token_among(word - 1, "return new delete throw case "
	                                                "else namespace const struct class")
	                : source_token_among(word - 1, "* &") && is(word + 1, "=");
	parser->code->uses_std |= is(word, "std") && is(word - 1, "namespace");
	add_name(parser, word, source_token_among(word + 1, "* &") ? NAME_POINTED_AT : NAME_USED,
	         scope_of_use(word));
	if (follows_type && source_token_among(word + 1, "= ; , ) [ :"))
		add_name(parser, word, NAME_LOCAL, SCOPE_PLAIN);
}

/* Returns the token that closes `open`, or else the last before the end or a `stop`. */
static const struct source_token *read_group(struct parser *parser, const struct source_token *open,
                                             const char *closer, const char *stop)
{
	const struct source_token *token = open;
	for (int depth = 1; depth && token[1].kind && !source_token_among(token + 1, stop);) {
		token++;
		depth += (token->length == 1 && *token->at == *open->at) - is(token, closer);
		if (parser->now.opens == BLOCK_ENUM && token->kind == TOKEN_WORD &&
		    source_token_among(token - 1, "{ ,"))
			add_name(parser, token, NAME_DECLARED,
			         parser->blocks.items[parser->blocks.count - 1].scope);
		else
			add_use(parser, token);
	}
	return token;
}

/* `word` follows `class` or the like. False if it only refers to a type. */
static bool read_class_name(struct parser *parser, const struct source_token *word,
                            enum name_scope scope)
{
	if (source_token_among(word + 1, "{ : final"))
		add_name(parser, word, NAME_DEFINED, scope);
	else if (is(word + 1, ";"))
		add_name(parser, word, NAME_FORWARD, scope);
	else if (is(word + 1, "<"))
		add_name(parser, word, NAME_SPECIALISED, scope_of_use(word) ? SCOPE_STD : scope);
	else if (!looks_like_macro(word) && !is(word + 1, "::"))
		parser->now.opens = BLOCK_NONE;
	return source_token_among(word + 1, "{ : final ;") && !is(word - 1, "::");
}

/* False if the word is only used. */
static bool read_declared(struct parser *parser, const struct source_token *word)
{
	struct statement *now = &parser->now;
	enum name_scope scope = parser->blocks.items[parser->blocks.count - 1].scope;
	/* As in `void (*name)(int)`. */
	bool is_wrapped = now->parentheses == 1 && source_token_among(word - 1, "( *") &&
	                  is(word + 1, ")") && is(word + 2, "(");
	if ((now->parentheses && !is_wrapped) || now->angles || now->in_value || now->in_clause ||
	    now->function)
		return false;
	if (now->opens == BLOCK_NAMESPACE) {
		now->opens_std |= is(word, "std");
		if (!is(word + 1, "("))
			add_name(parser, word, NAME_FORWARD, scope);
		return !looks_like_macro(word);
	}
	if ((!now->opens && !is_wrapped && !source_token_among(word + 1, "( ; = [ , { :")) ||
	    source_token_among(word, KEYWORDS) || (looks_like_macro(word) && is(word + 1, "(")))
		return false;
	if (now->opens)
		return read_class_name(parser, word, scope);
	now->function = is_wrapped || is(word + 1, "(") ? word : NULL;
	if (!is(word - 1, "::") || now->is_using)
		add_name(parser, word, NAME_DECLARED, scope);
	return !is(word - 1, "::") && !looks_like_macro(word);
}

static const struct source_token *read_word(struct parser *parser, const struct source_token *word)
{
	struct statement *now = &parser->now;
	bool is_outermost = !now->parentheses && !now->angles && !now->in_value && !now->function;
	if (is(word, "template") && is(word + 1, "<")) {
		now->is_template |= !is(word + 2, ">");
		return read_group(parser, word + 1, ">", "; {");
	}
	if (is(word, "operator") && is_outermost) {
		now->function = word;
		word += is(word + 1, "(") && is(word + 2, ")") ? 2 : 0;
		while (word[1].kind == TOKEN_MARK && !source_token_among(word + 1, "( ;"))
			word++;
	} else if (is(word, "namespace")) {
		now->in_value = now->is_using;
		now->opens = now->is_using ? BLOCK_NONE : BLOCK_NAMESPACE;
	} else if (source_token_among(word, "class struct union enum")) {
		if (is_outermost && now->opens != BLOCK_ENUM)
			now->opens = is(word, "enum") ? BLOCK_ENUM : BLOCK_CLASS;
	} else if (!read_declared(parser, word)) {
		now->is_using |= is(word, "using");
		now->is_inline |= memmem(word->at, word->length, "inline", strlen("inline")) ||
		                  memmem(word->at, word->length, "INLINE", strlen("INLINE"));
		now->is_template |= is(word, "auto") && now->parentheses;
		now->must_be_seen |=
		        source_token_among(word, "constexpr consteval") ||
		        (is(word, "auto") && is_outermost) ||
		        memmem(word->at, word->length, "CONSTEXPR", strlen("CONSTEXPR"));
		add_use(parser, word);
	}
	return word;
}

static size_t name_length(const struct source_token *function)
{
	return is(function, "operator")
	               ? strcspn(function->at, "(\r\n") + (is(function + 1, "(") ? 2 : 0)
	               : function->length;
}

static const struct source_token *read_braces(struct parser *parser,
                                              const struct source_token *open)
{
	struct statement *now = &parser->now;
	struct block outer = parser->blocks.items[parser->blocks.count - 1];
	bool is_value = now->parentheses || now->in_value;
	if (!is_value && (now->opens == BLOCK_NAMESPACE || now->opens == BLOCK_CLASS ||
	                  open[-1].kind == TOKEN_LITERAL)) {
		VEC_ADD(&parser->blocks, (struct block){now->opens == BLOCK_CLASS ? SCOPE_MEMBER
		                                        : now->opens_std          ? SCOPE_STD
		                                                                  : outer.scope,
		                                        outer.is_template || now->is_template});
		*now = (struct statement){0};
		return open;
	}
	const struct source_token *close = read_group(parser, open, "}", "");
	/* These braces may only initialise a member. */
	if (is_value || (now->function && now->in_clause && !source_token_among(open - 1, ") }")))
		return close;
	if (now->function)
		VEC_ADD(&parser->code->bodies,
		        (struct function_body){
		                now->function->at, name_length(now->function), now->first->line,
		                close->line, now->is_template || outer.is_template,
		                now->is_inline || outer.scope == SCOPE_MEMBER,
		                outer.scope == SCOPE_MEMBER || is(now->function - 1, "::"),
		                now->must_be_seen});
	*now = (struct statement){0};
	return close;
}

static void read_mark(struct parser *parser, const struct source_token *mark)
{
	struct statement *now = &parser->now;
	now->parentheses += is(mark, "(") - (is(mark, ")") && now->parentheses);
	parser->blocks.count -= is(mark, "}") && parser->blocks.count > 1;
	if (source_token_among(mark, "; }") ||
	    (is(mark, ":") && source_token_among(mark - 1, "public private protected"))) {
		*now = (struct statement){0};
	} else if (!now->parentheses && !now->in_value) {
		now->angles += (is(mark, "<") && mark[-1].kind == TOKEN_WORD) -
		               (is(mark, ">") && now->angles);
		now->in_value = is(mark, "=") && !now->angles;
		now->in_clause |= is(mark, ":") && !now->angles;
		/* With a trailing type, `auto` deduces nothing. */
		now->must_be_seen &= !is(mark, "->") || !is(now->first, "auto");
	}
}

static void read_directive_word(struct parser *parser, const struct source_token *directive,
                                const struct source_token *word, size_t place)
{
	if (source_token_among(directive, "if ifdef ifndef elif elifdef elifndef")) {
		add_name(parser, word, NAME_TESTED, SCOPE_PLAIN);
	} else if (is(directive, "define") && place) {
		bool is_std = word->at - directive->at > (ptrdiff_t)strlen("std::") &&
		              !memcmp(word->at - strlen("std::"), "std::", strlen("std::"));
		add_name(parser, word, NAME_IN_MACRO, is_std ? SCOPE_STD : SCOPE_PLAIN);
	} else if (is(directive, "define")) {
		struct source_token next = *word;
		add_name(parser, word, NAME_MACRO, SCOPE_PLAIN);
		parser->code->names.items[parser->code->names.count - 1].has_value =
		        source_next_token(&next) && next.in_directive;
	}
}

/* If one branch of an #if leaves a brace open, the others would open it again; they are dropped. */
static void read_tokens(struct parser *parser, const char *text)
{
	struct source_token directive = {0};
	id_list braces_at_if = {0};
	size_t dropped_depth = 0;
	size_t place = 0;
	int64_t braces = 0;
	for (struct source_token token = source_tokens_of(text); source_next_token(&token);) {
		if (token.kind == TOKEN_DIRECTIVE) {
			directive = token;
			place = 0;
			if (source_token_among(&token, "if ifdef ifndef"))
				VEC_ADD(&braces_at_if, braces);
			else if (braces_at_if.count && is(&token, "endif"))
				dropped_depth *= braces_at_if.count-- != dropped_depth;
			else if (braces_at_if.count && source_token_among(&token, "else elif") &&
			         !dropped_depth &&
			         braces != braces_at_if.items[braces_at_if.count - 1])
				dropped_depth = braces_at_if.count;
		} else if (token.in_directive) {
			if (token.kind == TOKEN_WORD)
				read_directive_word(parser, &directive, &token, place++);
		} else if (!dropped_depth) {
			braces += is(&token, "{") - is(&token, "}");
			VEC_ADD(&parser->tokens, token);
		}
	}
	VEC_RELEASE(&braces_at_if);
}

static void add_margin(struct parser *parser)
{
	for (int i = 0; i < MARGIN; i++)
		VEC_ADD(&parser->tokens, (struct source_token){.at = ""});
}

void source_code_read(struct source_code *code, const char *text)
{
	struct parser parser = {.code = code};
	*code = (struct source_code){0};
	add_margin(&parser);
	read_tokens(&parser, text);
	add_margin(&parser);
	VEC_ADD(&parser.blocks, (struct block){0});
	for (const struct source_token *token = parser.tokens.items + MARGIN; token->kind;
	     token++) {
		parser.now.first = parser.now.first ? parser.now.first : token;
		if (token->kind == TOKEN_WORD)
			token = read_word(&parser, token);
		else if (is(token, "{"))
			token = read_braces(&parser, token);
		else if (token->kind == TOKEN_MARK)
			read_mark(&parser, token);
	}
	VEC_RELEASE(&parser.tokens);
	VEC_RELEASE(&parser.blocks);
}

static int compare_to_body(const void *key, const void *item)
{
	uint32_t line = *(const uint32_t *)key;
	const struct function_body *body = item;
	return (line > body->last_line) - (line < body->first_line);
}

const struct function_body *source_code_body_at(const struct source_code *code, uint32_t line)
{
	return code->bodies.count ? bsearch(&line, code->bodies.items, code->bodies.count,
	                                    sizeof(*code->bodies.items), compare_to_body)
	                          : NULL;
}

void source_code_release(struct source_code *code)
{
	VEC_RELEASE(&code->names);
	VEC_RELEASE(&code->bodies);
}
