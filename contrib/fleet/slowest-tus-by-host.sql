-- The ten slowest TUs on each host, leaving out cache hits.
SELECT host, source, count() AS compiles, round(avg(wall_us) / 1e6, 2) AS average_s
FROM (SELECT build_id, assumeNotNull(source) AS source, wall_us FROM btprof.invocations WHERE kind = 'compile' AND NOT cached) AS compiles_seen
ALL INNER JOIN (SELECT id AS build_id, host FROM btprof.builds) AS hosts USING build_id
GROUP BY host, source ORDER BY host, average_s DESC LIMIT 10 BY host
