package dev.baton.node.schema;

import java.util.List;

/**
 * A MySQL column.
 *
 * @param type the bare type in lower case, as {@code information_schema} names it: {@code int}
 * @param length digits of a DECIMAL, bits of a BIT, bytes of a BINARY; otherwise 0
 * @param scale decimals of a DECIMAL, DATETIME, TIMESTAMP or TIME; otherwise 0
 * @param charset of text; otherwise empty
 * @param labels of an ENUM or SET; otherwise empty
 */
public record Column(
    String name,
    String type,
    boolean unsigned,
    boolean nullable,
    int length,
    int scale,
    String charset,
    List<String> labels) {}
