package dev.baton.chaos.random;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * A column as MySQL describes it now.
 *
 * @param length characters of a string, digits of a number, or bits
 * @param charset empty unless it is text
 */
record Field(
    String name,
    String type,
    String fullType,
    boolean nullable,
    long length,
    int scale,
    String charset,
    boolean generated) {

  /** The columns of a table in the connection's database. */
  static List<Field> of(Connection connection, String table) throws SQLException {
    String sql =
        """
        SELECT column_name, data_type, column_type, is_nullable = 'YES',
               COALESCE(character_maximum_length, numeric_precision, 0),
               COALESCE(numeric_scale, datetime_precision, 0), COALESCE(character_set_name, ''),
               generation_expression <> ''
        FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = ?
        ORDER BY ordinal_position
        """;
    List<Field> fields = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setString(1, table);
      try (ResultSet row = statement.executeQuery()) {
        while (row.next()) {
          fields.add(
              new Field(
                  row.getString(1),
                  row.getString(2),
                  row.getString(3),
                  row.getBoolean(4),
                  row.getLong(5),
                  row.getInt(6),
                  row.getString(7),
                  row.getBoolean(8)));
        }
      }
    }
    return fields;
  }
}
