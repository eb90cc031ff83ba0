-- The largest files that the build writes.
SELECT path, size / 1024 AS kb
FROM files WHERE build_id = :build AND role = 'output' AND size IS NOT NULL
ORDER BY size DESC LIMIT 20
