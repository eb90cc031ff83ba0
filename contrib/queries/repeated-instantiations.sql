-- Instantiations by the time that every TU but one spends on them again.
SELECT name, count(*) AS tus, round((sum(total_us) - max(total_us)) / 1e3, 1) AS repeated_ms
FROM costs WHERE build_id = :build AND kind = 'instantiation'
GROUP BY name HAVING tus > 1 ORDER BY repeated_ms DESC LIMIT 20
