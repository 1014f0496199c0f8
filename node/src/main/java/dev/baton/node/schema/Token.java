package dev.baton.node.schema;

/** A piece of SQL, with its text as written. */
record Token(Kind kind, String text) {
  static final Token END = new Token(Kind.END, "");

  enum Kind {
    /** A keyword, a bare name or a number. */
    WORD,
    BACKTICKED,
    /** A name under ANSI_QUOTES, and a string otherwise. */
    DOUBLE_QUOTED,
    STRING,
    SYMBOL,
    END
  }

  /** Whether this is that keyword or symbol. Quoted text never is. */
  boolean is(String word) {
    return text.equalsIgnoreCase(word);
  }

  boolean isName() {
    return kind == Kind.WORD || kind == Kind.BACKTICKED || kind == Kind.DOUBLE_QUOTED;
  }

  String name() {
    if (kind == Kind.WORD) {
      return text;
    }
    String quote = text.substring(0, 1);
    return text.substring(1, text.length() - 1).replace(quote + quote, quote);
  }
}
