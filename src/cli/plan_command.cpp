#include "cli/command.hpp"
#include "cli/plan_job.hpp"

namespace gpucrypt::cli {
namespace {

void define_plan(CLI::App& command) {
  static PlanRequest request;
  command
      .add_option("--method", request.methods,
                  std::string(kPlanMethodsHelp) + ". Repeat it, or use commas, to compare (default: some of each kind)")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_flag("--json", request.json, "Print JSON, which --method file:PLAN.json reads back");
  command.add_flag("--brief", request.brief, "Leave out the chain and the steps");
  command.add_flag("--hex", request.hex, "The exponent is hex (default: decimal, or hex after 0x)");
  command.add_option("EXPONENT", request.exponent, "A public exponent")->required();
  set_action(command, [] { return show_plans(request); });
}

const Command kPlanCommand("plan", "Show or compare how methods raise to an exponent", define_plan);

}  // namespace
}  // namespace gpucrypt::cli
