/**
 * What MySQL's tables look like, and what a statement in the binlog does to them. Uses JDBC and the
 * coordinator's vocabulary; only {@code AlterGrammar} touches Debezium.
 */
package dev.baton.node.schema;
