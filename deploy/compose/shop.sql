ALTER USER baton IDENTIFIED BY 'change-me';

CREATE DATABASE shop;
CREATE TABLE shop.orders (
  id BIGINT AUTO_INCREMENT PRIMARY KEY,
  customer VARCHAR(80) NOT NULL,
  amount DECIMAL(10, 2) NOT NULL,
  placed TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP
);
INSERT INTO shop.orders (customer, amount) VALUES ('first', 12.50), ('second', 99.00);
