"""What each language calls the parts of its syntax, and how it declares a test."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

import tree_sitter_cpp
import tree_sitter_go
import tree_sitter_java
import tree_sitter_javascript
import tree_sitter_php
import tree_sitter_python
import tree_sitter_ruby
import tree_sitter_rust
import tree_sitter_typescript

from .nodes import Kind


def _kinds(**types: str) -> dict[str, Kind]:
    return {name: Kind[kind] for kind, names in types.items() for name in names.split()}


# The names that several grammars share.
COMMON = _kinds(
    NAME="identifier field_identifier type_identifier",
    STRING="string string_literal raw_string_literal char_literal",
    NUMBER="integer float float_literal",
    CONSTANT="true false null nil",
    CALL="call call_expression",
    MEMBER="field_expression scoped_identifier",
    INDEX="index_expression subscript_expression",
    PAIR="pair",
    BINARY="binary_expression",
    LIST="array tuple_pattern",
    FUNCTION="function_definition function_declaration method_declaration lambda lambda_expression",
    CLASS="class_declaration",
    BLOCK="block compound_statement program source_file declaration_list class_body",
    IF="if_statement conditional_expression ternary_expression",
    CASE="case_statement",
    LOOP="for_statement while_statement",
    TRY="try_statement",
    HANDLER="catch_clause",
    EXIT="return_statement continue_statement break_statement goto_statement",
    RAISE="throw_statement",
    ASSERT="assert_statement",
    ASSIGN="assignment assignment_expression variable_declarator",
    UPDATE="update_expression augmented_assignment_expression",
    IMPORT="import_statement import_declaration",
)
NEVER = "(?!)"


@dataclass(frozen=True, eq=False)
class Language:
    grammar: Callable[[], object]
    suffixes: str
    kinds: dict[str, Kind] = field(default_factory=dict)
    # Patterns for the name of a function that is a test, and for a mark that makes it one.
    test_name: str = NEVER
    test_mark: str = NEVER
    # Whether `it("title", function)` declares a test.
    has_test_calls: bool = False
    # Calls that fail a test, and calls after which it asserts nothing more.
    fails: str = "fail"
    skips: str = NEVER
    # The exception types whose handler also catches a failed assertion.
    catches: str = NEVER


PYTHON = Language(
    tree_sitter_python.language,
    ".py .pyi",
    _kinds(
        CONSTANT="none",
        MEMBER="attribute",
        INDEX="subscript",
        PAIR="keyword_argument",
        BINARY="binary_operator boolean_operator comparison_operator",
        LIST="list tuple set dictionary expression_list pattern_list list_pattern",
        WRAPPER="await",
        CLASS="class_definition",
        MARK="decorator",
        BLOCK="module",
        IF="elif_clause",
        CASE="case_clause",
        HANDLER="except_clause",
        WITH="with_statement",
        RAISE="raise_statement",
        UPDATE="augmented_assignment nonlocal_statement global_statement",
        IMPORT="import_from_statement future_import_statement",
    ),
    test_name="test",
    fails=r"((pytest|self)\.)?fail",
    skips=r"pytest\.(skip|xfail|importorskip)|self\.skipTest|(unittest\.)?SkipTest",
    catches="AssertionError|Exception|BaseException",
)
GO = Language(
    tree_sitter_go.language,
    ".go",
    _kinds(
        NAME="package_identifier",
        STRING="interpreted_string_literal rune_literal",
        NUMBER="int_literal",
        MEMBER="selector_expression",
        PAIR="keyed_element",
        LIST="literal_value expression_list",
        WRAPPER="composite_literal",
        FUNCTION="func_literal",
        CASE="expression_case type_case default_case communication_case",
        ASSIGN="short_var_declaration assignment_statement var_spec const_spec",
        UPDATE="inc_statement dec_statement",
    ),
    test_name="(Test(?!Main$)|Fuzz|Example)(?![a-z])",
    has_test_calls=True,
    fails=r"(?!fmt\.|errors\.|err\.)\w+\.(Errorf|Fatalf?|Fail|FailNow)|(t|tb|b|f)\.Error|panic",
    skips=r"\w+\.Skip(f|Now)?",
)
RUST = Language(
    tree_sitter_rust.language,
    ".rs",
    _kinds(
        NAME="self",
        NUMBER="integer_literal",
        CONSTANT="boolean_literal",
        PAIR="field_initializer",
        LIST="array_expression tuple_expression field_initializer_list",
        WRAPPER="reference_expression reference_pattern ref_pattern await_expression struct_expression",
        FUNCTION="function_item closure_expression macro_definition",
        CLASS="mod_item impl_item",
        MARK="attribute_item",
        IF="if_expression",
        CASE="match_arm",
        LOOP="for_expression while_expression loop_expression",
        EXIT="return_expression continue_expression break_expression",
        ASSIGN="let_declaration const_item static_item",
        UPDATE="compound_assignment_expr",
        IMPORT="use_declaration extern_crate_declaration",
    ),
    test_mark=r"#\[(\w+::)*(test|rstest|test_case|quickcheck)\b",
    fails="panic|unreachable",
)
_SCRIPT = _kinds(
    NAME="property_identifier shorthand_property_identifier shorthand_property_identifier_pattern this",
    STRING="template_string",
    NUMBER="number",
    CONSTANT="undefined",
    MEMBER="member_expression",
    PAIR="pair_pattern",
    LIST="object array_pattern object_pattern",
    WRAPPER="await_expression as_expression satisfies_expression non_null_expression",
    FUNCTION="arrow_function function_expression method_definition generator_function_declaration",
    BLOCK="statement_block",
    CASE="switch_case switch_default",
    LOOP="for_in_statement",
)
JAVASCRIPT, TYPESCRIPT, TSX = (
    Language(
        grammar,
        suffixes,
        _SCRIPT,
        has_test_calls=True,
        fails=r"((assert|expect|t|done)\.)?(fail|unreachable)",
        skips=r"(this|t|ctx|context)\.(skip|todo)|pending|skip",
        catches="",
    )
    for grammar, suffixes in (
        (tree_sitter_javascript.language, ".js .jsx .mjs .cjs"),
        (tree_sitter_typescript.language_typescript, ".ts .mts .cts"),
        (tree_sitter_typescript.language_tsx, ".tsx"),
    )
)
RUBY = Language(
    tree_sitter_ruby.language,
    ".rb",
    _kinds(
        NAME="constant instance_variable hash_key_symbol self",
        STRING="simple_symbol bare_string",
        MEMBER="scope_resolution",
        INDEX="element_reference",
        BINARY="binary",
        LIST="hash string_array left_assignment_list destructured_parameter",
        FUNCTION="method singleton_method block do_block",
        CLASS="class module",
        BLOCK="then else block_body do",
        IF="if elsif unless if_modifier unless_modifier conditional",
        CASE="when",
        LOOP="for while",
        TRY="begin body_statement rescue_modifier",
        HANDLER="rescue",
        EXIT="return next break",
        UPDATE="operator_assignment",
    ),
    test_name="test_",
    has_test_calls=True,
    fails="flunk|fail|raise",
    skips="skip|pending|omit",
    catches="Exception|Assertion|ExpectationNotMetError",
)
PHP = Language(
    tree_sitter_php.language_php,
    ".php",
    _kinds(
        NAME="name variable_name relative_scope",
        STRING="encapsed_string",
        CONSTANT="boolean",
        CALL="function_call_expression member_call_expression scoped_call_expression",
        MEMBER="member_access_expression",
        PAIR="array_element_initializer",
        LIST="array_creation_expression list_literal",
        FUNCTION="anonymous_function arrow_function",
        MARK="attribute",
        IF="else_if_clause",
        CASE="match_conditional_expression",
        LOOP="foreach_statement",
        RAISE="throw_expression",
        IMPORT="namespace_use_declaration",
    ),
    test_name="test",
    test_mark=r"Test$|@test\b",
    has_test_calls=True,
    fails=r"(\$this|self|static)\.fail",
    skips=r"(\$this|self|static)\.markTest(Skipped|Incomplete)",
    catches="Throwable|Exception|AssertionFailedError|ExpectationFailedException",
)
JAVA = Language(
    tree_sitter_java.language,
    ".java",
    _kinds(
        NAME="this",
        STRING="character_literal",
        NUMBER="decimal_integer_literal decimal_floating_point_literal hex_integer_literal",
        CONSTANT="null_literal",
        CALL="method_invocation",
        MEMBER="field_access",
        INDEX="array_access",
        PAIR="element_value_pair",
        LIST="array_initializer element_value_array_initializer",
        WRAPPER="array_creation_expression",
        MARK="annotation marker_annotation",
        CASE="switch_block_statement_group switch_rule",
        LOOP="enhanced_for_statement",
        TRY="try_with_resources_statement",
    ),
    test_mark=r"@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory)\b",
    fails=r"(Assert(ions)?\.)?fail",
    skips=r"(\w+\.)?(assume\w+|abort)",
    catches="AssertionError|AssertionFailedError|Throwable|Error",
)
# The grammar of C++ reads C as well.
CPP = Language(
    tree_sitter_cpp.language,
    ".c .h .cc .cpp .cxx .hh .hpp",
    _kinds(
        NAME="namespace_identifier this",
        NUMBER="number_literal",
        MEMBER="qualified_identifier",
        LIST="initializer_list",
        CLASS="namespace_definition class_specifier",
        BLOCK="translation_unit field_declaration_list",
        LOOP="for_range_loop",
        ASSIGN="init_declarator",
        IMPORT="preproc_include",
    ),
    test_name=r"test|(\w+_)?TEST(_[A-Z_]+)?$",
    has_test_calls=True,
    fails="FAIL|ADD_FAILURE|TEST_FAIL(_MESSAGE)?|abort",
    skips="GTEST_SKIP|SKIP|TEST_IGNORE(_MESSAGE)?",
)
BY_SUFFIX = {
    suffix: language
    for language in (PYTHON, GO, RUST, JAVASCRIPT, TYPESCRIPT, TSX, RUBY, PHP, JAVA, CPP)
    for suffix in language.suffixes.split()
}


def of(path: str) -> Language | None:
    return BY_SUFFIX.get(os.path.splitext(path)[1])
