CREATE USER 'windfall'@'127.0.0.1' IDENTIFIED BY 'windfall';
GRANT ALL ON *.* TO 'windfall'@'127.0.0.1' WITH GRANT OPTION;
ALTER USER 'root'@'localhost' ACCOUNT LOCK;
