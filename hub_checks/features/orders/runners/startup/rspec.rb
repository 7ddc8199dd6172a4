# Has RSpec report each example, beside whichever formatter it has.
class HubEvents
  def initialize
    @file = File.open(File.join(ENV["HUB_JUNIT_DIR"], "rspec.#{Process.pid}#{Random.new.rand(10**9)}.events"), "a")
    @file.sync = true
  end

  def example_finished(notification)
    example = notification.example
    result = example.execution_result
    groups = example.example_group.parent_groups.reverse
    outcome = result.status.to_s
    outcome = result.pending_exception ? "xfailed" : "skipped" if outcome == "pending"
    # An example with no text is named after its last matcher, which depends on how it went.
    name = example.metadata[:description_args].join(" ")
    file = groups.first.metadata[:absolute_file_path]
    add(file, groups.map(&:description).join("::"), name.empty? ? "example" : name, outcome, result.exception&.message)
  end

  def message(notification)
    text = notification.message.strip
    if (loading = text.match(/(?:An error occurred while|While) loading (.+?)(?:\.$|\. - | a `)/))
      add(File.expand_path(loading[1]), "", "", "unloaded", text)
    elsif text.start_with?("An error occurred")
      add("", "", "(the run itself)", "error", text)
    end
  end

  def close(_notification)
    @file.puts("end")
  end

  private

  # Written by hand, since loading json here could clash with the version that Bundler wants.
  def add(*texts)
    quoted = texts.map { |text| text.to_s.scrub[0, 4000].gsub(/["\\\x00-\x1f]/) { |char| format("\\u%04x", char.ord) } }
    @file.puts(%(["#{quoted.join('", "')}", false]))
  end
end

unless ENV["HUB_INSIDE_TESTS"]
  ENV["HUB_INSIDE_TESTS"] = "1"
  # Asking for the reporter now would fix its output stream before the project has chosen one.
  RSpec::Core::Reporter.prepend(Module.new do
    def notify(event, notification)
      if RSpec.configuration.instance_variable_get(:@reporter).equal?(self)
        @hub_events ||= HubEvents.new
        @hub_events.public_send(event, notification) if %i[example_finished message close].include?(event)
      end
      super
    end

    def fail_fast_limit_met?
      false
    end
  end)
end
