-- Sources that one build compiles more than once.
SELECT source, count(*) AS compiles, round(sum(wall_us) / 1e6, 2) AS total_s
FROM units WHERE build_id = :build
GROUP BY source HAVING compiles > 1 ORDER BY sum(wall_us) DESC LIMIT 20
